package analysis

import (
	"slices"

	"github.com/evoke-nlp/evoke/host/experiment"
)

// records holds the finished runs.
type records map[*experiment.Run]*storedRecord

// A storedRecord is a record with the key that it is kept under.
type storedRecord struct {
	*experiment.Record
	key string
}

// earlierRuns is what [experiment.Store.Earlier] returns.
type earlierRuns = map[*experiment.Run]*experiment.Run

// readRecords never mixes current and earlier runs within a pipeline.
func readRecords(plan *experiment.Plan, store experiment.Store, earlier earlierRuns) (records, error) {
	finished := records{}
	for _, d := range plan.Datasets {
		for _, e := range d.Entries {
			var runs []*experiment.Run
			for _, s := range e.Settings {
				runs = append(runs, slices.Concat(s.Runs...)...)
			}
			hasCurrent := slices.ContainsFunc(runs, store.Done)
			for _, run := range runs {
				stored := run
				if !hasCurrent && earlier[run] != nil {
					stored = earlier[run]
				}
				record, err := store.Record(stored)
				if err != nil {
					return nil, err
				}
				if record != nil {
					finished[run] = &storedRecord{record, stored.Key}
				}
			}
		}
	}
	return finished, nil
}
