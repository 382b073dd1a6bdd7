package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host/analysis"
)

// A sheet is the rows of a CSV file. Rates in it run from 0 to 1.
type sheet [][]string

func (s *sheet) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if optional, ok := cell.(*float64); ok && optional == nil {
			continue
		} else if ok {
			cell = *optional
		}
		switch value := cell.(type) {
		case string:
			row[i] = corpus.Cell(value)
		case float64:
			row[i] = fmt.Sprintf("%.6g", value)
		default:
			row[i] = fmt.Sprint(value)
		}
	}
	*s = append(*s, row)
}

func writeScores(out io.Writer, r *analysis.Results) error {
	rows := sheet{{
		"corpus", "fraction", "pipeline", "measure", "type", "size", "seeds", "mean", "deviation", "overlap",
	}}
	for _, d := range r.Datasets {
		for _, s := range d.Systems {
			add := func(measure, name string, size int, score analysis.Score) {
				rows.add(d.Corpus, d.Fraction, s.Name, measure, name, size, s.Seeds, score.Mean, score.Deviation,
					overlapCell(d, s))
			}
			for _, measure := range slices.Sorted(maps.Keys(s.Measures)) {
				size, ok := d.Sizes[measure]
				if !ok {
					size = len(d.Types)
				}
				add(measure, "", size, s.Measures[measure])
			}
			for _, name := range slices.Sorted(maps.Keys(s.Types)) {
				add("f1_of_type", name, d.Types[name], s.Types[name])
			}
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func writeComparisons(out io.Writer, r *analysis.Results) error {
	rows := sheet{{
		"corpus", "fraction", "pipeline", "baseline", "measure",
		"difference", "low", "high", "p", "p_corrected", "verdict", "caveat", "overlap",
	}}
	for _, d := range r.Datasets {
		for _, c := range d.Comparisons {
			rows.add(d.Corpus, d.Fraction, c.System, c.Baseline, c.Measure,
				c.Difference, c.Low, c.High, c.P, c.Corrected, c.Verdict, c.Caveat,
				overlapCell(d, d.System(c.System), d.System(c.Baseline)))
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func writeRuns(out io.Writer, r *analysis.Results) error {
	rows := sheet{{
		"corpus", "fraction", "pipeline", "setting", "seed", "fold", "f1", "best_epoch", "epochs", "undertrained",
		"training_seconds", "words_per_second", "memory_bytes", "model_bytes", "threads", "key", "overlap",
	}}
	for _, d := range r.Datasets {
		for _, s := range d.Systems {
			for _, run := range s.Runs {
				rows.add(d.Corpus, d.Fraction, s.Name, run.Choice, run.Spec.Seed, run.Fold,
					run.F1, run.BestEpoch, len(run.Curve), run.Undertrained,
					run.Cost.TrainingSeconds, run.Cost.WordsPerSecond, run.Cost.MemoryBytes, run.Cost.ModelBytes,
					run.Machine.Threads, run.Key, overlapCell(d, s))
			}
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
