package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) explain() *cobra.Command {
	var focus host.Focus
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain MODEL TEXT",
		Short: "Say why the words of a text get their labels",
		Long: `Say why the words of a text get their labels: the triggers and the words that nearly were,
unless --word or --all picks others.`,
		Example: `  evoke explain model "The general was fired." --word fired`,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withModel(cmd.Context(), args[0], func(model *host.Model) error {
				doc := core.Document{Text: strings.ToValidUTF8(args[1], "\uFFFD")}
				explanations, err := model.Explain(cmd.Context(), doc, focus)
				switch {
				case err != nil:
					return err
				case len(explanations) == 0 && focus.Words != nil:
					return fmt.Errorf("the text has no word %q; --all shows its words", focus.Words[0])
				case asJSON:
					return printJSON(map[string]any{"words": explanations})
				}
				tagged, err := model.Tag(cmd.Context(), doc)
				if err != nil {
					return err
				}
				if stdout.println(highlight(tagged[0])); len(explanations) == 0 {
					a.console.say("no word is a trigger, or near to one; to ask about a word, use --word")
				}
				for _, e := range explanations {
					stdout.print("\n", spellOut(e))
				}
				return nil
			})
		},
	}
	cmd.Flags().StringArrayVar(&focus.Words, "word", nil, "explain this `WORD`; may be repeated")
	cmd.Flags().BoolVar(&focus.All, "all", false, "explain every word")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	a.deviceFlag(cmd)
	return cmd
}

const noEvent = "no event"

func spellChoice(c host.Choice) string {
	if strings.HasPrefix(c.Label, "I-") {
		return c.Type + " (continued)"
	}
	return cmp.Or(c.Type, noEvent)
}

func spellCounts(counts []host.Count) string {
	parts := make([]string, len(counts))
	for i, c := range counts {
		parts[i] = fmt.Sprintf("%s %d", cmp.Or(c.Type, noEvent), c.Count)
	}
	return cmp.Or(strings.Join(parts, ", "), "never seen")
}

func spellOut(e host.Explanation) string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(inline(fmt.Sprintf(format, args...)) + "\n") }
	indent := func(t *table) {
		for row := range strings.Lines(t.String()) {
			out.WriteString("    " + row)
		}
	}
	var leading []string
	for i, c := range e.Leading {
		if i < 2 || c.Score >= 0.005 {
			leading = append(leading, fmt.Sprintf("%s %.2f", spellChoice(c), c.Score))
		}
	}
	line("%s (at %d): %s", e.Text, e.Start, strings.Join(leading, ", "))
	if e.Margin != nil && len(e.Leading) > 1 {
		line("  %s leads %s by %.2f, of which:", spellChoice(e.Leading[0]), spellChoice(e.Leading[1]), e.Margin.Value)
		indent(marginTable(e))
	}
	if e.Features != nil {
		line("  the weightiest features:")
		t := &table{textColumns: 1}
		for _, f := range e.Features {
			if f.Offset != 0 {
				f.Name += fmt.Sprintf(" on the word at %+d", f.Offset)
			}
			t.add(f.Extractor+": "+f.Name, fmt.Sprintf("%+.2f", f.Value))
		}
		indent(t)
	}
	for _, c := range e.Counts {
		weight := ""
		if c.Weight != nil && len(c.Types) > 0 {
			weight = fmt.Sprintf("; weight %.2f", *c.Weight)
		}
		line("  training counts in %s: %s%s", c.Component, spellCounts(c.Types), weight)
	}
	if c := e.WithoutStatistics; c != nil {
		line("  without the statistics: %s %s %.2f", map[bool]string{true: "still", false: "it would be"}[c.Label == e.Leading[0].Label], spellChoice(*c), c.Score)
	}
	return out.String()
}

func marginTable(e host.Explanation) *table {
	t, header := &table{textColumns: 1}, []string{"", "mean"}
	for _, piece := range e.Pieces {
		header = append(header, piece.Piece)
	}
	if e.Pieces != nil {
		t.addRow(header)
	}
	for _, source := range e.Margin.Sources {
		row := []string{source.Name}
		for _, m := range append([]host.Margin{*e.Margin}, e.Pieces...) {
			value := 0.0
			for _, own := range m.Sources {
				if own.Name == source.Name {
					value = own.Value
				}
			}
			row = append(row, fmt.Sprintf("%+.2f", value))
		}
		t.addRow(row)
	}
	return t
}
