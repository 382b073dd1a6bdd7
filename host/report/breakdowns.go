package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host/analysis"
)

// breakdown returns a table of some measures for each system, and of their differences.
func breakdown(d *analysis.Dataset, title, note string, measures, headers []string) *Table {
	t := &Table{Title: title, Text: 1, Note: note}
	var reasons []string // for the differences with no verdict
	t.add(append([]string{"Pipeline"}, headers...)...)
	for _, s := range d.Systems {
		row := []string{s.Name}
		for _, measure := range measures {
			row = append(row, spread(s.Measures[measure], decimals(measure)))
		}
		if slices.ContainsFunc(row[1:], func(cell string) bool { return cell != absent }) {
			t.add(row...)
		}
	}
	marks := map[analysis.Verdict]string{analysis.Higher: " *", analysis.Lower: " *", analysis.NoVerdict: " †"}
	for _, pair := range d.Compared(analysis.F1) {
		row := slices.Repeat([]string{absent}, 1+len(measures))
		row[0] = pair.System + " minus " + pair.Baseline
		found := false
		for _, c := range d.Comparisons {
			i := slices.Index(measures, c.Measure)
			if i < 0 || c.System != pair.System || c.Baseline != pair.Baseline {
				continue
			}
			difference := signed(c.Difference, decimals(c.Measure))
			row[i+1] = fmt.Sprintf("%s (%s)%s", difference, interval(c), marks[c.Verdict])
			found = true
			if c.Verdict == analysis.NoVerdict && !slices.Contains(reasons, c.Caveat) {
				reasons = append(reasons, c.Caveat)
			}
		}
		if found {
			t.add(row...)
		}
	}
	if len(d.Comparisons) > 0 {
		t.Note += " Below the scores are the differences with their 95% intervals; " +
			"* marks those whose corrected p is under 0.05."
	}
	if reasons != nil {
		t.Note += " † marks those with no verdict: " + strings.Join(reasons, "; ") + "."
	}
	return t
}

var typeCountHeaders = []string{"1 type", "2 types", "3 types", "4 or more"}

func ambiguity(d *analysis.Dataset) *Table {
	t := &Table{Title: "Types per trigger word", Text: 1}
	t.Note = "The words that are ever in a training trigger, by how many types they had there, Other included."
	total := 0
	for _, n := range d.Ambiguity {
		total += n
	}
	counts, shares := []string{"Words"}, []string{"Percent"}
	for _, n := range d.Ambiguity {
		counts = append(counts, fmt.Sprint(n))
		shares = append(shares, percent(float64(n)/float64(max(1, total))))
	}
	t.Rows = [][]string{append([]string{""}, typeCountHeaders...), counts, shares}
	return t
}

func analyses(r *analysis.Results, d *analysis.Dataset) []*Table {
	sized := func(measures []string, names ...string) (headers []string) {
		for i, name := range names {
			headers = append(headers, fmt.Sprintf("%s (%d)", name, d.Sizes[measures[i]]))
		}
		return headers
	}
	frequency := []string{analysis.Unseen, analysis.Rare, analysis.Frequent}
	return []*Table{
		ambiguity(d),
		breakdown(d, "Directivity",
			"F1 by how many types a trigger's first word had in training. The header counts the gold triggers.",
			analysis.Directivity, sized(analysis.Directivity, typeCountHeaders...)),
		breakdown(d, "Unseen, rare and frequent words",
			fmt.Sprintf("F1 by how often a trigger's first word was in training: "+
				"never, fewer than %d times, or more often.", r.RareBelow),
			frequency, sized(frequency, "Unseen", "Rare", "Frequent")),
		breakdown(d, "Global and non-global errors",
			fmt.Sprintf("Words with a wrong type, in percent of all %d words, by whether the gold type is "+
				"the word's commonest in training, Other included. Lower is better.", d.Sizes[analysis.GlobalErrors]),
			[]string{analysis.GlobalErrors, analysis.NonGlobalErrors, analysis.UnseenErrors},
			[]string{"Global", "Non-global", "Unseen word"}),
		breakdown(d, "Context swap",
			fmt.Sprintf("%d gold triggers trade sentences with one of another type. "+
				"The columns say, in percent, what is then predicted for them.", d.Sizes[analysis.SwapKept]),
			[]string{analysis.SwapKept, analysis.SwapFollowed, analysis.SwapChanged, analysis.SwapLost},
			[]string{"Keeps the word's type", "Follows the context", "Has a third type", "Is lost"}),
	}
}

// Events returns the tables of arguments and attributes, if any system gives those.
func Events(d *analysis.Dataset) []*Table {
	const note = "F1 by TextEE's measures. An argument is identified if its span and its event's type are right, " +
		"classified if its role is too, and attached if its trigger is too."
	headers := []string{"Identification", "Classification", "Attached", "Attributes"}
	return filled(
		breakdown(d, "Arguments, end to end", note, analysis.EventMeasures, headers),
		breakdown(d, "Arguments, with gold triggers", "The same, when the triggers and their types are given.",
			analysis.GoldTriggerMeasures, headers))
}

func byType(d *analysis.Dataset) *Table {
	t := &Table{Title: "F1 by type", Text: 1, Pipelines: len(d.Systems)}
	t.Note = "The mean over seeds, with the commonest type first."
	t.add("Type", "Gold")
	for _, s := range d.Systems {
		t.Rows[0] = append(t.Rows[0], s.Name)
	}
	commonestFirst := func(a, b string) int { return cmp.Or(d.Types[b]-d.Types[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(d.Types), commonestFirst) {
		row := []string{name, fmt.Sprint(d.Types[name])}
		for _, s := range d.Systems {
			row = append(row, percent(s.Types[name].Mean))
		}
		t.add(row...)
	}
	return t
}

func confusions(d *analysis.Dataset) *Table {
	const shown = 20
	counts, totals := map[[2]string][]string{}, map[[2]string]float64{}
	t := &Table{Title: "Confusions", Text: 2, Pipelines: len(d.Systems)}
	t.add("Gold", "Predicted")
	for i, s := range d.Systems {
		t.Rows[0] = append(t.Rows[0], s.Name)
		for _, c := range s.Confusions {
			pair := [2]string{cmp.Or(c.Gold, "(none)"), cmp.Or(c.Predicted, "(none)")}
			if counts[pair] == nil {
				counts[pair] = slices.Repeat([]string{"0.0"}, len(d.Systems))
			}
			counts[pair][i] = fmt.Sprintf("%.1f", c.Count)
			totals[pair] += c.Count
		}
	}
	pairs := slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(totals[b], totals[a]), slices.Compare(a[:], b[:]))
	})
	for _, pair := range pairs[:min(shown, len(pairs))] {
		t.add(append(pair[:], counts[pair]...)...)
	}
	t.Note = "The mean number of errors in a run."
	if len(pairs) > shown {
		t.Note += fmt.Sprintf(" These are the %d commonest of %d; results.json has them all.", shown, len(pairs))
	}
	return t
}
