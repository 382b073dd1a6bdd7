package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A reference holds a run's number, the places of its corpus and its pipeline in the file, and its key.
const referenceFormat = "%d/%d/%d/%s"

// Reference names the run to [Loader.LoadRun] in another process, which then need read only the
// run's own corpus and pipeline.
func (r *Run) Reference() string {
	return fmt.Sprintf(referenceFormat, r.Number, r.corpus, r.entry, r.Key)
}

// LoadRun returns the run of an experiment that has a number, a key or a [Run.Reference].
func (l Loader) LoadRun(ctx context.Context, path, name string) (*Run, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	var number, corpus, entry uint
	var key string
	_, err = fmt.Sscanf(name, referenceFormat, &number, &corpus, &entry, &key)
	isReference := err == nil && corpus < uint(len(f.corpora)) && entry < uint(len(f.pipelines))
	if isReference {
		f.corpora = f.corpora[corpus : corpus+1]
		f.pipelines = f.pipelines[entry : entry+1]
		name = key
		ctx = core.WithListener(ctx, func(string) {}) // the process that checked the whole file has said it all
	}
	plan, err := l.plan(ctx, f, !isReference)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(plan.Runs, func(r *Run) bool { return name == r.Key || name == fmt.Sprint(r.Number) })
	switch {
	case i < 0 && len(name) >= keyLength:
		return nil, fmt.Errorf("the experiment has no run %s; has its file, its data, a plugin or Evoke changed?", name)
	case i < 0:
		return nil, fmt.Errorf("there is no run %q; the runs are numbered from 1 to %d, as --list shows",
			name, len(plan.Runs))
	case isReference:
		plan.Runs[i].Number = int(number)
	}
	return plan.Runs[i], nil
}
