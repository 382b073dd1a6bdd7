package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// highlighted is the output for people: the text, with its triggers marked.
const highlighted = "text"

// An output is where documents go, and in which format.
type output struct {
	to, path string
	typeIDs  string
	schema   *core.Schema // nil if it is not known beforehand
}

func (o *output) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.to, "to", "",
		"the output's `FORMAT`: "+strings.Join(corpus.WritableFormats(), ", ")+", or "+highlighted+" to read")
	cmd.Flags().StringVar(&o.path, "out", "",
		"write to a new file at `PATH`, or for brat a folder, and not to standard output")
	cmd.Flags().StringVar(&o.typeIDs, "type-ids", "",
		"for --to maven, the `FILE` that numbers the types: MAVEN's train.jsonl, or JSON such as {\"Attack\": 3}")
}

// with calls use with a function that writes a document.
func (o *output) with(ctx context.Context, use func(emit func(core.Document) error) error) error {
	if strings.EqualFold(o.to, highlighted) && o.path == "" {
		return use(func(d core.Document) error {
			_, err := fmt.Fprintf(stdout, "%s:\n%s\n%s\n", inline(d.ID), highlight(d), eventLines(d))
			return err
		})
	}
	w, err := corpus.NewWriter(o.to, o.path, stdout)
	if err != nil {
		return err
	}
	if o.schema != nil {
		w.Expect(*o.schema)
	}
	if o.typeIDs != "" {
		if err := w.ReadTypeIDs(o.typeIDs); err != nil {
			return errors.Join(err, w.Abandon(ctx))
		}
	}
	if err := use(w.Write); err != nil {
		return errors.Join(err, w.Abandon(ctx))
	}
	return w.Close(ctx)
}

// highlight returns a document's text with each trigger as [died|Die], in colour on
// a terminal. Triggers that overlap share one pair of brackets.
func highlight(d core.Document) string {
	form := "[%s|%s]"
	if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
		form = "[\x1b[1;33m%s\x1b[0m|\x1b[36m%s\x1b[0m]"
	}
	var out strings.Builder
	text := core.NewTextIndex(d.Text)
	at := 0
	for rest := d.Triggers; len(rest) > 0; {
		start, end := rest[0].Start, rest[0].End
		var types []string
		for ; len(rest) > 0 && (types == nil || rest[0].Start < end); rest = rest[1:] {
			end = max(end, rest[0].End)
			types = append(types, rest[0].Type)
		}
		out.WriteString(printable(text.Slice(at, start)))
		fmt.Fprintf(&out, form, printable(text.Slice(start, end)), printable(strings.Join(types, ",")))
		at = end
	}
	return strings.TrimSpace(out.String() + printable(text.Slice(at, text.Len())))
}

// eventLines returns a line for each trigger that has arguments or attributes.
func eventLines(d core.Document) string {
	var lines strings.Builder
	for _, t := range d.Triggers {
		if about := aboutEvent(t); about != "" {
			fmt.Fprintf(&lines, "  %s (%s): %s\n", inline(t.Text), inline(t.Type), about)
		}
	}
	return lines.String()
}

// aboutEvent spells a trigger's attributes and arguments, as in: negated; Victim = "two men".
func aboutEvent(t core.Trigger) string {
	var parts []string
	for name, value := range t.Attributes.Held() {
		if value != core.True {
			name += " = " + value
		}
		parts = append(parts, name)
	}
	for _, a := range t.Arguments {
		parts = append(parts, fmt.Sprintf(`%s = "%s"`, a.Role, a.Text))
	}
	return inline(strings.Join(parts, "; "))
}
