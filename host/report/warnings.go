package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/host/analysis"
)

// Warnings returns what a reader must know before trusting the scores: the runs that are
// missing or outdated, and the text that splits share.
func Warnings(r *analysis.Results) []string {
	warnings := unfinished(r)
	for _, d := range r.Datasets {
		warnings = append(warnings, datasetWarnings(d)...)
	}
	return warnings
}

func unfinished(r *analysis.Results) []string {
	if len(r.Missing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("These results are not whole: %d run(s) have not finished, such as %s.",
		len(r.Missing), r.Missing[0])}
}

func datasetWarnings(d *analysis.Dataset) []string {
	var warnings, outdated []string
	for _, o := range d.Overlaps {
		warnings = append(warnings, fmt.Sprintf("Overlap in %s: %s.", d.Name, o))
	}
	for _, s := range d.Systems {
		for _, o := range s.Overlaps {
			warnings = append(warnings, fmt.Sprintf("Overlap in %s, for %s: %s.", d.Name, s.Name, o))
		}
		if s.Outdated {
			outdated = append(outdated, s.Name)
		}
	}
	if outdated != nil {
		warnings = append(warnings, fmt.Sprintf("Another version of Evoke or of a plugin made the runs of %s on %s. "+
			"To make them again, run evoke compare without --report.", strings.Join(outdated, ", "), d.Name))
	}
	return warnings
}

// overlapCell tells, for a row of a CSV file, the overlaps that bear on the systems' scores.
func overlapCell(d *analysis.Dataset, systems ...*analysis.System) string {
	overlaps := slices.Clone(d.Overlaps)
	for _, s := range systems {
		overlaps = append(overlaps, s.Overlaps...)
	}
	return strings.Join(mapped(overlaps, overlap.Result.String), ". ")
}
