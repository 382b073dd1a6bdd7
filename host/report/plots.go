package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/evoke-nlp/evoke/host/analysis"
)

// The plots are laid out here, in pixels, and drawn by plots.html.

// An axis maps values to pixels.
type axis struct {
	low, high, from, to float64
	Ticks               []tick
}

type tick struct {
	At    float64
	Label string
}

// newAxis spans the values, from one round tick to another. The ticks are at least so far apart.
func newAxis(values []float64, leastStep, from, to float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	rough := max((high-low)/7, leastStep)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	step *= []float64{1, 2, 5, 10}[slices.IndexFunc([]float64{1, 2, 5, math.Inf(1)}, func(f float64) bool { return step*f >= rough*0.999 })]
	first, last := math.Floor(low/step), math.Ceil(high/step)
	if first == last {
		last++
	}
	a := axis{low: first * step, high: last * step, from: from, to: to}
	for n := first; n <= last; n++ {
		a.Ticks = append(a.Ticks, tick{a.at(n * step), fmt.Sprintf("%.4g", n*step+0)})
	}
	return a
}

func (a axis) at(value float64) float64 {
	return math.Round(10*(a.from+(value-a.low)/(a.high-a.low)*(a.to-a.from))) / 10
}

// An intervalPlot has a row for each estimate.
type intervalPlot struct {
	Title, Unit          string
	Left, Bottom, Height float64
	Zero                 float64 // where to draw a line, or 0 for nowhere
	X                    axis
	Rows                 []intervalRow
}

type intervalRow struct {
	Label, Short, Class, Tip string
	Y, Value, Low, High      float64
	Seeds                    []float64
}

const (
	plotWidth = 760
	// letterWidth is about that of a label's letters, and longestLabel is in letters.
	letterWidth, longestLabel = 7, 42
)

func short(label string, letters int) string { return runewidth.Truncate(label, letters, "…") }

// layOut turns the rows' rates into pixels.
func (p *intervalPlot) layOut(withZero bool) *intervalPlot {
	if len(p.Rows) == 0 {
		return nil
	}
	var values []float64
	if withZero {
		values = []float64{0}
	}
	for i, r := range p.Rows {
		p.Rows[i].Short = short(r.Label, longestLabel)
		p.Left = max(p.Left, float64(letterWidth*runewidth.StringWidth(p.Rows[i].Short)+20))
		for _, rate := range append([]float64{r.Low, r.High}, r.Seeds...) {
			values = append(values, 100*rate)
		}
	}
	p.Bottom = float64(26*len(p.Rows) + 8)
	p.Height, p.X = p.Bottom+42, newAxis(values, 0.1, p.Left+16, plotWidth-20)
	if withZero {
		p.Zero = p.X.at(0)
	}
	for i := range p.Rows {
		r := &p.Rows[i]
		r.Y, r.Value, r.Low, r.High, r.Seeds = float64(26*i+17), p.X.at(100*r.Value), p.X.at(100*r.Low), p.X.at(100*r.High), slices.Clone(r.Seeds)
		for j, rate := range r.Seeds {
			r.Seeds[j] = p.X.at(100 * rate)
		}
	}
	return p
}

// class names a verdict in the style sheet.
func class(v analysis.Verdict) string {
	return map[analysis.Verdict]string{analysis.Higher: "better", analysis.Lower: "worse", analysis.Unclear: "unclear", analysis.NoVerdict: "none"}[v]
}

func differencePlot(d *analysis.Dataset) *intervalPlot {
	p := &intervalPlot{Title: "Differences in F1, with 95% intervals", Unit: "F1 points over the baseline"}
	for _, c := range d.Compared(analysis.F1) {
		verdict, evidence := Sentence(c)
		p.Rows = append(p.Rows, intervalRow{
			Label: c.System + " against " + c.Baseline, Class: class(c.Verdict), Tip: verdict + " " + evidence, Value: c.Difference, Low: c.Low, High: c.High,
		})
	}
	return p.layOut(true)
}

func scorePlot(d *analysis.Dataset) *intervalPlot {
	p := &intervalPlot{Title: "F1, with 95% intervals and a stroke for each seed", Unit: "classification F1"}
	for _, s := range d.Systems {
		if f1, ok := s.Measures[analysis.F1]; ok {
			row := intervalRow{Label: s.Name, Class: "plain", Tip: name(s) + ": " + spread(f1, 1), Value: f1.Mean, Low: f1.Interval[0], High: f1.Interval[1], Seeds: f1.BySeed}
			if s.Undertrained > 0 {
				row.Class = "none"
			}
			p.Rows = append(p.Rows, row)
		}
	}
	return p.layOut(false)
}

// A linePlot has lines for each system, and a legend.
type linePlot struct {
	Title, XUnit, YUnit string
	Height              int
	X, Y                axis
	Series              []*series
}

type series struct {
	Label, Short string
	Style        int // picks its colour and its dashes
	LegendY      int
	Paths        []string
	Marks        []mark

	lines [][]mark
}

// A mark is a point, with an interval from Low to High.
type mark struct{ X, Y, Low, High float64 }

func (p *linePlot) layOut(withMarks bool) *linePlot {
	var xs, ys []float64
	p.Series = slices.DeleteFunc(p.Series, func(s *series) bool { return s.lines == nil })
	for _, s := range p.Series {
		for _, m := range slices.Concat(s.lines...) {
			xs, ys = append(xs, m.X), append(ys, 100*m.Low, 100*m.High)
		}
	}
	if len(xs) == 0 || slices.Min(xs) == slices.Max(xs) {
		return nil
	}
	p.Height, p.X, p.Y = max(330, 20*len(p.Series)+20), newAxis(xs, 1, 56, 550), newAxis(ys, 0.1, 286, 10)
	for i, s := range p.Series {
		s.Short, s.LegendY = short(s.Label, 22), 18+20*i
		for _, line := range s.lines {
			var points []string
			for _, m := range line {
				m = mark{p.X.at(m.X), p.Y.at(100 * m.Y), p.Y.at(100 * m.Low), p.Y.at(100 * m.High)}
				if points = append(points, fmt.Sprint(m.X, ",", m.Y)); withMarks {
					s.Marks = append(s.Marks, m)
				}
			}
			s.Paths = append(s.Paths, strings.Join(points, " "))
		}
	}
	return p
}

// styles is how many the style sheet has.
const styles = 16

func epochPlot(d *analysis.Dataset) *linePlot {
	p := &linePlot{Title: "Learning curves: each run's dev F1, by epoch", XUnit: "epoch", YUnit: "dev F1"}
	for i, s := range d.Systems {
		own := &series{Label: s.Name, Style: i % styles}
		for _, run := range s.Runs {
			var line []mark
			for epoch, f1 := range run.Curve {
				line = append(line, mark{float64(epoch + 1), f1, f1, f1})
			}
			if line != nil {
				own.lines = append(own.lines, line)
			}
		}
		p.Series = append(p.Series, own)
	}
	return p.layOut(false)
}

func fractionPlot(r *analysis.Results, corpus string) *linePlot {
	p := &linePlot{Title: corpus + ": F1 by the size of the training set, with 95% intervals", XUnit: "percent of the training documents", YUnit: "classification F1"}
	for _, d := range r.Datasets {
		for _, s := range d.Systems {
			f1, ok := s.Measures[analysis.F1]
			if !ok || d.Corpus != corpus {
				continue
			}
			i := slices.IndexFunc(p.Series, func(own *series) bool { return own.Label == s.Name })
			if i < 0 {
				i, p.Series = len(p.Series), append(p.Series, &series{Label: s.Name, Style: len(p.Series) % styles, lines: make([][]mark, 1)})
			}
			p.Series[i].lines[0] = append(p.Series[i].lines[0], mark{100 * d.Fraction, f1.Mean, f1.Interval[0], f1.Interval[1]})
		}
	}
	return p.layOut(true)
}
