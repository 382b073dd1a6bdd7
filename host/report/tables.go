// Package report writes an experiment's results for people and for other programs.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host/analysis"
)

// A Table is text in rows, the first of which is its header.
type Table struct {
	Title, Note string
	// Text is how many of the first columns hold text. The others hold numbers.
	Text int
	// Pipelines is how many of the last columns are headed by a pipeline's name.
	Pipelines int
	Rows      [][]string
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

const absent = "–"

func percent(rate float64) string { return fmt.Sprintf("%.1f", 100*rate) }

func signed(rate float64, decimals int) string {
	text := fmt.Sprintf("%+.*f", decimals, 100*rate)
	if strings.Trim(text, "+-0.") == "" {
		return text[1:]
	}
	return text
}

// decimals is more for the errors, which are shares of all words and so are small.
func decimals(measure string) int {
	if strings.HasPrefix(measure, "errors") {
		return 2
	}
	return 1
}

func spread(s analysis.Score, decimals int) string {
	switch {
	case s.BySeed == nil:
		return absent
	case s.Deviation == nil:
		return fmt.Sprintf("%.*f", decimals, 100*s.Mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, 100*s.Mean, decimals, 100**s.Deviation)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

func name(s *analysis.System) string {
	var notes []string
	if s.Approximation {
		notes = append(notes, "approximation")
	}
	if s.Undertrained > 0 {
		notes = append(notes, fmt.Sprintf("undertrained: %d of %d runs", s.Undertrained, len(s.Runs)))
	}
	if notes == nil {
		return s.Name
	}
	return fmt.Sprintf("%s (%s)", s.Name, strings.Join(notes, "; "))
}

// About says what a dataset's scores are over.
func About(d *analysis.Dataset) string {
	where := "the test set"
	switch d.ScoredOn {
	case "dev":
		where = "the dev set, which also chose the epochs and any settings, so that they are a little too high"
	case "cross-validation":
		where = fmt.Sprintf("%d folds of cross-validation", len(d.Checksums))
	}
	unit := "triggers"
	if d.ByWord {
		unit = "words of triggers"
	}
	total := 0
	for _, n := range d.Types {
		total += n
	}
	about := fmt.Sprintf("Scores are on %s: %d %s in %d documents.", where, total, unit, d.Documents)
	if d.FromRoot {
		about += " The folder named as train holds other splits too, which were not trained on."
	}
	return about
}

// Scores returns the main table of a dataset.
func Scores(d *analysis.Dataset) *Table {
	t := &Table{Title: "Scores", Text: 1}
	t.Note = "Classification, in percent: the mean ± the standard deviation between seeds. " +
		"Identification ignores the type. Settings counts those that the pipeline got to try on dev."
	measures := []string{analysis.Precision, analysis.Recall, analysis.F1, analysis.MacroF1, analysis.Identification}
	t.add("Pipeline", "Precision", "Recall", "F1", "Macro F1", "Identification F1", "Seeds", "Settings")
	for _, s := range d.Systems {
		row := []string{name(s)}
		for _, measure := range measures {
			row = append(row, spread(s.Measures[measure], 1))
		}
		t.add(append(row, fmt.Sprint(s.Seeds), measured(float64(len(s.Tried)), "%.0f"))...)
	}
	return t
}

func measured(value float64, format string) string {
	if value == 0 {
		return absent
	}
	return fmt.Sprintf(format, value)
}

// Costs returns the table of what each pipeline took.
func Costs(d *analysis.Dataset) *Table {
	t := &Table{Title: "Cost", Text: 1}
	t.Note = "The mean of a run. Memory is the most that its processes had allocated together in training, " +
		"not counting libraries or a GPU's. Times depend on what else the machine was doing."
	t.add("Pipeline", "Training (s)", "Tagging (words/s)", "Memory (MB)", "Model (MB)")
	for _, s := range d.Systems {
		t.add(s.Name, measured(s.Cost.TrainingSeconds, "%.1f"), measured(s.Cost.WordsPerSecond, "%.0f"),
			measured(float64(s.Cost.MemoryBytes)/1e6, "%.0f"), measured(float64(s.Cost.ModelBytes)/1e6, "%.2f"))
	}
	return t
}

func differences(d *analysis.Dataset) *Table {
	t := &Table{Title: "Differences in F1", Text: 3}
	t.Note = "For variants of the baseline, this is the ablation table. " +
		"The verdict follows the corrected p, which allows for all the comparisons in the experiment; " +
		"the interval does not."
	t.add("Pipeline", "Against", "Verdict", "F1", "Difference", "95% interval", "p", "Corrected p")
	for _, c := range d.Compared(analysis.F1) {
		f1 := d.System(c.System).Measures[analysis.F1].Mean
		t.add(c.System, c.Baseline, verdictWithReason(c),
			percent(f1), signed(c.Difference, 1), interval(c), pValue(c.P), pValue(c.Corrected))
	}
	return t
}

// verdictWords spells a verdict on F1, for which higher is better.
func verdictWords(v analysis.Verdict) string {
	switch v {
	case analysis.Higher:
		return "better"
	case analysis.Lower:
		return "worse"
	}
	return string(v)
}

func verdictWithReason(c *analysis.Comparison) string {
	if c.Verdict == analysis.NoVerdict {
		return verdictWords(c.Verdict) + ": " + c.Caveat
	}
	return verdictWords(c.Verdict)
}

func interval(c *analysis.Comparison) string {
	return signed(c.Low, decimals(c.Measure)) + " to " + signed(c.High, decimals(c.Measure))
}

// Sentence gives the verdict on F1 in plain words, and then its evidence.
func Sentence(c *analysis.Comparison) (verdict, evidence string) {
	evidence = fmt.Sprintf("%s F1 (95%% interval %s)", signed(c.Difference, 1), interval(c))
	switch c.Verdict {
	case analysis.NoVerdict:
		return fmt.Sprintf("No verdict on %s against %s: %s.", c.System, c.Baseline, c.Caveat), evidence + "."
	case analysis.Unclear:
		verdict = fmt.Sprintf("%s cannot be told apart from %s.", c.System, c.Baseline)
	default:
		verdict = fmt.Sprintf("%s is %s than %s.", c.System, verdictWords(c.Verdict), c.Baseline)
	}
	evidence += ", corrected p " + strings.Replace("= "+pValue(c.Corrected), "= <", "<", 1)
	if c.Verdict == analysis.Unclear && (c.Low > 0 || c.High < 0) {
		evidence += "; among so many comparisons, one such may be chance"
	}
	if c.Caveat != "" {
		evidence += "; " + c.Caveat
	}
	return verdict, evidence + "."
}

func grids(d *analysis.Dataset) *Table {
	t := &Table{Title: "Settings tried", Text: 3}
	t.Note = "Each grid is chosen by its mean dev F1 over seeds, in cross-validation for each fold by itself."
	t.add("Pipeline", "Setting", "Chosen", "Dev F1")
	for _, s := range d.Systems {
		for _, trial := range s.Tried {
			chosen, dev := "", absent
			if trial.Chosen == len(d.Checksums) {
				chosen = "yes"
			} else if trial.Chosen > 0 {
				chosen = fmt.Sprintf("in %d fold(s)", trial.Chosen)
			}
			if trial.Dev != nil {
				dev = percent(*trial.Dev)
			}
			if trial.Choice != "" {
				t.add(s.Name, trial.Choice, chosen, dev)
			}
		}
	}
	return t
}

// filled leaves out the tables that have only a header.
func filled(tables ...*Table) []*Table {
	return slices.DeleteFunc(tables, func(t *Table) bool { return len(t.Rows) < 2 })
}

func headline(d *analysis.Dataset) []*Table {
	return filled(slices.Concat([]*Table{Scores(d), differences(d)}, Events(d), []*Table{grids(d)})...)
}

func details(r *analysis.Results, d *analysis.Dataset) []*Table {
	return filled(append(analyses(r, d), byType(d), confusions(d), Costs(d))...)
}
