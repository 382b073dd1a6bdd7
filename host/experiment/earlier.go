package experiment

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/sdk"
)

// Earlier finds, for each of the runs, the latest record with the same settings, data and seed
// that other code has made: another version of Evoke or of a plugin. It returns copies of the
// runs with those records' keys. Such a record can be reported, but never counts as done.
func (s Store) Earlier(runs []*Run) map[*Run]*Run {
	earlier := map[*Run]*Run{}
	if len(runs) == 0 {
		return earlier
	}
	stored := s.storedSpecs()
	for _, run := range runs {
		candidates := stored[inputs{run.Spec.Data, run.Spec.Seed, run.Spec.HoldOut}]
		i := slices.IndexFunc(candidates, func(c storedSpec) bool {
			return c.key != run.Key && c.hasSettings(run.Spec.Pipeline)
		})
		if i >= 0 {
			twin := *run
			twin.Key = candidates[i].key
			earlier[run] = &twin
		}
	}
	return earlier
}

// inputs are the parts of a [Spec] beside its pipeline and its code.
type inputs struct {
	Data    Checksums `json:"data"`
	Seed    uint64    `json:"seed"`
	HoldOut bool      `json:"hold_out"`
}

// A storedSpec is a [Spec] as another version wrote it, which may lack some of today's options.
type storedSpec struct {
	inputs
	Pipeline struct {
		pipeline.Pipeline
		Training map[string]any `json:"training"`
	} `json:"pipeline"`
	Host string `json:"host"` // empty in the first release's records

	key      string
	finished time.Time
}

// storedSpecs reads those of all the records, the latest first.
func (s Store) storedSpecs() map[inputs][]storedSpec {
	dir := filepath.Join(s.Dir, "runs")
	entries, _ := os.ReadDir(dir) // a new store has none
	specs := map[inputs][]storedSpec{}
	for _, entry := range entries {
		var record struct {
			Spec     storedSpec `json:"spec"`
			Finished time.Time  `json:"finished"`
		}
		name := entry.Name()
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || filepath.Ext(name) != ".json" || json.Unmarshal(data, &record) != nil {
			continue // it cannot be told whose record it is
		}
		spec := record.Spec
		spec.key, spec.finished = name[:len(name)-len(".json")], record.Finished
		specs[spec.inputs] = append(specs[spec.inputs], spec)
	}
	for _, alike := range specs {
		slices.SortStableFunc(alike, func(a, b storedSpec) int { return b.finished.Compare(a.finished) })
	}
	return specs
}

// firstDefaults are what the first release's records hold for the training keys that are now left open.
var firstDefaults = map[string]any{"epochs": 6.0, "learning_rate": 5e-5}

func (s storedSpec) hasSettings(p *pipeline.Pipeline) bool {
	var training map[string]any
	text, _ := json.Marshal(p.Training) // plain data
	_ = json.Unmarshal(text, &training)
	for key, former := range firstDefaults {
		if s.Host == "" && training[key] == 0.0 && s.Pipeline.Training[key] == former {
			training[key] = former
		}
	}
	sameComponent := func(old, now *pipeline.Component) bool {
		return old.Name == now.Name && old.Plugin == now.Plugin &&
			old.RateFactor == now.RateFactor && old.Frozen == now.Frozen && slices.Equal(old.Input, now.Input) &&
			sameOptions(old.Options, now.Options, now.Description.Options)
	}
	return maps.Equal(s.Pipeline.Types, p.Types) &&
		sameOptions(s.Pipeline.Training, training, sdk.Options[pipeline.Training]()) &&
		slices.EqualFunc(s.Pipeline.Components(), p.Components(), sameComponent)
}

// sameOptions compares values as JSON has them. An option that is new must have its default,
// and one that is gone must have been off.
func sameOptions(old, now map[string]any, declared []core.Option) bool {
	old = maps.Clone(old)
	for name, value := range now {
		was, existed := old[name]
		if i := slices.IndexFunc(declared, func(o core.Option) bool { return o.Name == name }); !existed && i >= 0 {
			was = declared[i].Default
		}
		if digest(was) != digest(value) {
			return false
		}
		delete(old, name)
	}
	for _, value := range old {
		if value != nil && !reflect.ValueOf(value).IsZero() {
			return false
		}
	}
	return true
}
