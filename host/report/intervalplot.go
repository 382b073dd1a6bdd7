package report

import (
	"slices"

	"github.com/evoke-nlp/evoke/host/analysis"
)

// An intervalPlot has a row for each estimate. It is drawn by plots.html.
type intervalPlot struct {
	Title, Unit string
	// WithZero says to draw a line at Zero.
	WithZero bool
	Zero     float64
	X        axis
	Rows     []intervalRow
	Key      []keyEntry
}

// An intervalRow holds rates until it is laid out, and then positions.
type intervalRow struct {
	Label, Remark, Class, Tip string
	Value, Low, High          float64
	Seeds                     []float64
}

// A keyEntry says what the dots of a class mean.
type keyEntry struct{ Class, Meaning string }

// layOut turns the rows' rates into positions, and keeps the entries of the key that they use.
func (p *intervalPlot) layOut() *intervalPlot {
	if len(p.Rows) == 0 {
		return nil
	}
	var values []float64
	if p.WithZero {
		values = []float64{0}
	}
	for _, r := range p.Rows {
		for _, rate := range append([]float64{r.Low, r.High}, r.Seeds...) {
			values = append(values, 100*rate)
		}
	}
	p.X = newAxis(values, 0.1, false)
	p.Zero = p.X.at(0)
	position := func(rate float64) float64 { return p.X.at(100 * rate) }
	for i := range p.Rows {
		r := &p.Rows[i]
		r.Value = position(r.Value)
		r.Low, r.High = position(r.Low), position(r.High)
		r.Seeds = mapped(r.Seeds, position)
	}
	p.Key = slices.DeleteFunc(p.Key, func(entry keyEntry) bool {
		return !slices.ContainsFunc(p.Rows, func(r intervalRow) bool { return r.Class == entry.Class })
	})
	return p
}

// verdictClasses names the verdicts in the style sheet.
var verdictClasses = map[analysis.Verdict]string{
	analysis.Higher:    "better",
	analysis.Lower:     "worse",
	analysis.Unclear:   "unclear",
	analysis.NoVerdict: "none",
}

func differencePlot(d *analysis.Dataset) *intervalPlot {
	p := &intervalPlot{
		Title:    "Differences in F1, with 95% intervals",
		Unit:     "F1 points over the baseline",
		WithZero: true,
	}
	for _, v := range []analysis.Verdict{analysis.Higher, analysis.Lower, analysis.Unclear, analysis.NoVerdict} {
		p.Key = append(p.Key, keyEntry{verdictClasses[v], verdictWords(v)})
	}
	for _, c := range d.Compared(analysis.F1) {
		verdict, evidence := Sentence(c)
		row := intervalRow{
			Label: c.System + " against " + c.Baseline,
			Class: verdictClasses[c.Verdict],
			Tip:   verdict + " " + evidence,
			Value: c.Difference,
			Low:   c.Low,
			High:  c.High,
		}
		if c.Verdict == analysis.NoVerdict {
			row.Remark = verdictWithReason(c)
		}
		p.Rows = append(p.Rows, row)
	}
	return p.layOut()
}

func scorePlot(d *analysis.Dataset) *intervalPlot {
	p := &intervalPlot{
		Title: "F1, with 95% intervals and a stroke for each seed",
		Unit:  "classification F1",
		Key: []keyEntry{
			{"plain", "the mean over seeds"},
			{"none", "undertrained: dev F1 was still rising when training ended"},
		},
	}
	for _, s := range d.Systems {
		f1, ok := s.Measures[analysis.F1]
		if !ok {
			continue
		}
		row := intervalRow{
			Label: s.Name,
			Class: "plain",
			Tip:   name(s) + ": " + spread(f1, 1),
			Value: f1.Mean,
			Low:   f1.Interval[0],
			High:  f1.Interval[1],
			Seeds: f1.BySeed,
		}
		if s.Undertrained > 0 {
			row.Class = "none"
		}
		p.Rows = append(p.Rows, row)
	}
	return p.layOut()
}
