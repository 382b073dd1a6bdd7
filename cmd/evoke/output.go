package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// highlighted is the output for people: the text, with its triggers marked.
const highlighted = "text"

var outputs = []string{"jsonl", highlighted}

func toFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "to", "", "the output's `FORMAT`: "+strings.Join(outputs, ", "))
}

// printer returns a function that writes a document to standard output. The default is jsonl.
func printer(format string) (func(core.Document) error, error) {
	switch strings.ToLower(format) {
	case "", "jsonl":
		return func(d core.Document) error { return corpus.WriteJSONL(os.Stdout, d) }, nil
	case highlighted:
		return func(d core.Document) error {
			_, err := fmt.Printf("%s:\n%s\n\n", printable(d.ID), highlight(d))
			return err
		}, nil
	}
	return nil, fmt.Errorf("--to: unknown format %q%s\n  valid formats: %s", format, core.Suggest(format, outputs), strings.Join(outputs, ", "))
}

// highlight returns a document's text with each trigger as [died|Die], in colour on
// a terminal. Triggers that overlap share one pair of brackets.
func highlight(d core.Document) string {
	form := "[%s|%s]"
	if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
		form = "[\x1b[1;33m%s\x1b[0m|\x1b[36m%s\x1b[0m]"
	}
	var out strings.Builder
	text, at := []rune(d.Text), 0
	for rest := d.Triggers; len(rest) > 0; {
		start, end := rest[0].Start, rest[0].End
		var types []string
		for ; len(rest) > 0 && (types == nil || rest[0].Start < end); rest = rest[1:] {
			end, types = max(end, rest[0].End), append(types, rest[0].Type)
		}
		out.WriteString(printable(string(text[at:start])))
		fmt.Fprintf(&out, form, printable(string(text[start:end])), printable(strings.Join(types, ",")))
		at = end
	}
	return strings.TrimSpace(out.String() + printable(string(text[at:])))
}
