package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host"
)

const noEvent = "no event"

// spellOut writes a word's explanation. The words of a trigger share the heading that the first one writes.
func spellOut(e host.Explanation) string {
	out := &outline{}
	switch t := e.Trigger; {
	case t == nil:
		out.heading("%s (at %d): %s", e.Text, e.Start, noEvent)
	case t.Start == e.Start:
		out.heading("%s (at %d): %s %s", t.Text, t.Start, t.Type, spellScore(t.Score))
		if about := aboutEvent(*t); about != "" {
			out.line("%s", about)
		}
	}
	if t := e.Trigger; t != nil && t.Text != e.Text {
		out.line("%s:", e.Text)
		out.depth++
	}
	if e.RuledBy != "" {
		source := strings.ReplaceAll(e.RuledBy, "_", " ")
		out.line("your %s decides; without it: %s", source, spellChoice(e.Leading[1], e))
	} else if len(e.Leading) > 1 {
		contest := spellChoice(e.Leading[0], e) + " leads " + spellChoice(e.Leading[1], e)
		if e.Margin == nil {
			out.line("%s", contest)
		} else {
			out.line("%s by %s, of which:", contest, strings.TrimPrefix(signed(e.Margin.Value), "+"))
			out.table(marginTable(e))
		}
	}
	if e.Features != nil {
		out.line("the strongest features:")
		out.table(featureTable(e.Features))
	}
	for _, c := range e.Counts {
		weight := ""
		if c.Weight != nil && len(c.Types) > 0 {
			weight = fmt.Sprintf("; weight %.2f", *c.Weight)
		}
		out.line("training counts in %s: %s%s", c.Component, spellCounts(c.Types), weight)
	}
	if c := e.WithoutStatistics; c != nil {
		verb := "it would be"
		if c.Label == e.Leading[0].Label {
			verb = "still"
		}
		out.line("without the statistics: %s %s", verb, spellChoice(*c, e))
	}
	return out.String()
}

// An outline is headings with indented lines below them.
type outline struct {
	strings.Builder
	depth int
}

func (o *outline) heading(format string, args ...any) {
	o.WriteString("\n" + inline(fmt.Sprintf(format, args...)) + "\n")
}

func (o *outline) line(format string, args ...any) {
	o.WriteString(strings.Repeat("  ", o.depth+1) + inline(fmt.Sprintf(format, args...)) + "\n")
}

func (o *outline) table(t *table) {
	for row := range strings.Lines(t.String()) {
		o.WriteString(strings.Repeat("  ", o.depth+2) + row)
	}
}

// spellChoice names a label that the word has or might have had.
func spellChoice(c host.Choice, word host.Explanation) string {
	insideTrigger := word.Trigger != nil && word.Start > word.Trigger.Start
	switch {
	case strings.HasPrefix(c.Label, "I-"):
		return c.Type + " (continued)"
	case insideTrigger && c.Type != "":
		return c.Type + " (a new trigger)"
	}
	return cmp.Or(c.Type, noEvent)
}

// spellScore shows the score as predict writes it, to at least two decimals.
func spellScore(score float64) string {
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%.4f", score), "0"), "0")
}

// signed gives no sign to a value that rounds to zero.
func signed(value float64) string {
	if math.Abs(value) < 0.005 {
		return "0.00"
	}
	return fmt.Sprintf("%+.2f", value)
}

func spellCounts(counts []host.Count) string {
	parts := make([]string, len(counts))
	for i, c := range counts {
		parts[i] = fmt.Sprintf("%s %d", cmp.Or(c.Type, noEvent), c.Count)
	}
	return cmp.Or(strings.Join(parts, ", "), "never seen")
}

// marginTable has a row for each source, and a column for the word and for each of its pieces.
func marginTable(e host.Explanation) *table {
	t := &table{textColumns: 1}
	if e.Pieces != nil {
		header := []string{"", "mean"}
		for _, piece := range e.Pieces {
			header = append(header, piece.Piece)
		}
		t.addRow(header)
	}
	for _, source := range e.Margin.Sources {
		row := []string{source.Description + " (" + source.Component + ")", signed(source.Value)}
		for _, piece := range e.Pieces {
			value := 0.0
			if i := slices.IndexFunc(piece.Sources, func(s host.Source) bool { return s.Name == source.Name }); i >= 0 {
				value = piece.Sources[i].Value
			}
			row = append(row, signed(value))
		}
		t.addRow(row)
	}
	return t
}

func featureTable(features []host.Feature) *table {
	t := &table{textColumns: 1}
	for _, f := range features {
		name := f.Name
		if f.Offset != 0 {
			name += fmt.Sprintf(" on the word at %+d", f.Offset)
		}
		t.add(name+" ("+f.Extractor+")", signed(f.Value))
	}
	return t
}
