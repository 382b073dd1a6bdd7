package analysis

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/evoke-nlp/evoke/core/significance"
)

// A Comparison is one system's measure less another's.
type Comparison struct {
	System     string  `json:"pipeline"`
	Baseline   string  `json:"baseline"`
	Measure    string  `json:"measure"`
	Difference float64 `json:"difference"`
	// Low and High are its 95% interval, which is not corrected for the other comparisons.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	P    float64 `json:"p"`
	// Corrected is P by Holm's method, over all the experiment's comparisons on this measure.
	Corrected float64 `json:"p_corrected"`
	Verdict   Verdict `json:"verdict"`
	// Caveat says why there is no verdict, or what limits it.
	Caveat string `json:"caveat,omitempty"`
}

// A Verdict says how a system's measure stands to its baseline's.
type Verdict string

// The verdicts.
const (
	Higher    Verdict = "higher"
	Lower     Verdict = "lower"
	Unclear   Verdict = "cannot be told apart"
	NoVerdict Verdict = "no verdict"
)

const (
	level = 0.05
	// fewestDocuments is how many must bear on a measure for their spread to be known.
	fewestDocuments = 5
)

// System returns the system of that name, or nil if it has no results.
func (d *Dataset) System(name string) *System {
	if i := slices.IndexFunc(d.Systems, func(s *System) bool { return s.Name == name }); i >= 0 {
		return d.Systems[i]
	}
	return nil
}

// Compared returns the comparisons on one measure.
func (d *Dataset) Compared(measure string) []*Comparison {
	return slices.DeleteFunc(slices.Clone(d.Comparisons), func(c *Comparison) bool { return c.Measure != measure })
}

// compareAll makes every comparison.
func (r *Results) compareAll() {
	for _, measure := range Compared {
		var family []*Comparison
		var ps []float64
		for _, d := range r.Datasets {
			for _, s := range d.Systems {
				for _, name := range s.against {
					if c := compare(s, d.System(name), measure); c != nil {
						d.Comparisons = append(d.Comparisons, c)
						family = append(family, c)
						ps = append(ps, c.P)
					}
				}
			}
		}
		for i, p := range significance.Holm(ps) {
			family[i].decide(p)
		}
	}
}

func (c *Comparison) decide(corrected float64) {
	c.Corrected = corrected
	switch {
	case c.Verdict == NoVerdict:
	case corrected >= level:
		c.Verdict = Unclear
	case c.Difference > 0:
		c.Verdict = Higher
	default:
		c.Verdict = Lower
	}
}

// compare returns nil unless both systems have the measure.
func compare(s, baseline *System, measure string) *Comparison {
	if baseline == nil {
		return nil
	}
	ours, theirs := s.runs(measure), baseline.runs(measure)
	if ours == nil || theirs == nil {
		return nil
	}
	e := significance.Difference(ours, theirs)
	c := &Comparison{
		System:     s.Name,
		Baseline:   baseline.Name,
		Measure:    measure,
		Difference: e.Value,
		Low:        max(-1, e.Low),
		High:       min(1, e.High),
		P:          e.P,
	}
	var obstacles, limits []string
	for _, each := range []*System{s, baseline} {
		switch {
		case each.Undertrained > 0:
			obstacles = append(obstacles, fmt.Sprintf("%s is undertrained", each.Name))
		case each.learns && each.Seeds == 1:
			obstacles = append(obstacles, fmt.Sprintf("%s has only one seed", each.Name))
		case each.Imported && each.Seeds == 1:
			limits = append(limits, fmt.Sprintf("%s is one output, whose luck with its seed is not known", each.Name))
		}
		for _, o := range each.Overlaps {
			limits = append(limits, fmt.Sprintf("the %s of %s has %d sentence(s) of %s",
				o.Other, each.Name, o.Sentences.Shared, o.Split))
		}
	}
	if s.Outdated || baseline.Outdated {
		limits = append(limits, "it rests on runs that another version made")
	}
	bearing := floats.Count(func(n float64) bool { return n != 0 }, ours[0].Denominator)
	if bearing < fewestDocuments {
		obstacles = append(obstacles, fmt.Sprintf("only %d document(s) bear on it", bearing))
	}
	if obstacles != nil {
		c.Verdict, limits = NoVerdict, obstacles
	}
	c.Caveat = strings.Join(limits, ", and ")
	return c
}
