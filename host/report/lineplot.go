package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host/analysis"
)

// A linePlot has lines for each system, and a legend. It is drawn by plots.html.
type linePlot struct {
	Title, XUnit, YUnit string
	X, Y                axis
	Series              []*series
}

type series struct {
	Label string
	// Class picks its colour and its dashes.
	Class string
	Paths []string
	Marks []mark

	lines [][]mark
}

// newSeries gives the nth series a style of its own, until those of the style sheet run out.
func newSeries(label string, n int) *series {
	const colours, dashes = 8, 4
	return &series{Label: label, Class: fmt.Sprintf("colour%d dashes%d", n%colours, n/colours%dashes)}
}

// A mark is a point, with an interval from Low to High.
type mark struct{ X, Y, Low, High float64 }

func (p *linePlot) layOut(withMarks bool) *linePlot {
	var xs, ys []float64
	p.Series = slices.DeleteFunc(p.Series, func(s *series) bool { return s.lines == nil })
	for _, s := range p.Series {
		for _, m := range slices.Concat(s.lines...) {
			xs = append(xs, m.X)
			ys = append(ys, 100*m.Low, 100*m.High)
		}
	}
	if len(xs) == 0 || slices.Min(xs) == slices.Max(xs) {
		return nil
	}
	p.X = newAxis(xs, 1, false)
	p.Y = newAxis(ys, 0.1, true)
	for _, s := range p.Series {
		for _, line := range s.lines {
			var points []string
			for _, m := range line {
				m = mark{p.X.at(m.X), p.Y.at(100 * m.Y), p.Y.at(100 * m.Low), p.Y.at(100 * m.High)}
				points = append(points, fmt.Sprint(m.X, ",", m.Y))
				if withMarks {
					s.Marks = append(s.Marks, m)
				}
			}
			s.Paths = append(s.Paths, strings.Join(points, " "))
		}
	}
	return p
}

func epochPlot(d *analysis.Dataset) *linePlot {
	p := &linePlot{Title: "Learning curves: each run's dev F1, by epoch", XUnit: "epoch", YUnit: "dev F1"}
	for i, s := range d.Systems {
		own := newSeries(s.Name, i)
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

// fractionPlots returns a plot for each corpus that has several fractions.
func fractionPlots(r *analysis.Results) (plots []*linePlot) {
	for i, d := range r.Datasets {
		if i > 0 && r.Datasets[i-1].Corpus == d.Corpus {
			continue
		}
		if p := fractionPlot(r, d.Corpus); p != nil {
			plots = append(plots, p)
		}
	}
	return plots
}

func fractionPlot(r *analysis.Results, corpus string) *linePlot {
	p := &linePlot{
		Title: corpus + ": F1 by the size of the training set, with 95% intervals",
		XUnit: "percent of the training documents",
		YUnit: "classification F1",
	}
	byName := map[string]*series{}
	for _, d := range r.Datasets {
		for _, s := range d.Systems {
			f1, ok := s.Measures[analysis.F1]
			if !ok || d.Corpus != corpus {
				continue
			}
			own := byName[s.Name]
			if own == nil {
				own = newSeries(s.Name, len(p.Series))
				own.lines = make([][]mark, 1)
				byName[s.Name] = own
				p.Series = append(p.Series, own)
			}
			own.lines[0] = append(own.lines[0], mark{100 * d.Fraction, f1.Mean, f1.Interval[0], f1.Interval[1]})
		}
	}
	return p.layOut(true)
}
