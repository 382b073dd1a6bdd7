package experiment

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// recordFormat numbers the layout of a [Record].
const recordFormat = 1

// A Record is what is kept of a finished run. It holds none of the corpus's text.
type Record struct {
	Format   int         `json:"format"`
	Label    string      `json:"label"`
	Spec     Spec        `json:"spec"`
	Training host.Result `json:"training"`
	Cost     Cost        `json:"cost"`
	Machine  Machine     `json:"machine"`
	Finished time.Time   `json:"finished"`
	Types    core.Types  `json:"types"`
	// Triggers holds each test document's predictions, as a start, an end and an index into Types.
	Triggers [][][3]int `json:"triggers"`
	// The rest of these predictions, if the pipeline finds arguments. GoldTriggers holds those for the gold's triggers.
	Schema       core.Schema  `json:"schema,omitzero"`
	Events       StoredEvents `json:"events,omitempty"`
	GoldTriggers StoredEvents `json:"gold_triggers,omitempty"`
	// Swaps holds each test document's part of the context swap.
	Swaps []Swaps `json:"swaps"`
}

// Cost is what a run took. A value that could not be measured is zero.
type Cost struct {
	TrainingSeconds float64 `json:"training_seconds"`
	WordsPerSecond  float64 `json:"words_per_second"`
	// MemoryBytes is the most that the run's processes had allocated together in training.
	MemoryBytes int64 `json:"memory_bytes"`
	ModelBytes  int64 `json:"model_bytes"`
}

// A Machine is what a run was made on.
type Machine struct {
	Evoke     string `json:"evoke"`
	Go        string `json:"go"`
	Processor string `json:"processor"`
	Threads   int    `json:"threads"`
	Device    string `json:"device"`
}

func (m Machine) String() string {
	return fmt.Sprintf("Evoke %s, %s, %s, %d thread(s), device %s",
		m.Evoke, m.Go, m.Processor, m.Threads, m.Device)
}

func thisMachine(device string) Machine {
	return Machine{
		Evoke:     host.Version(),
		Go:        runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH,
		Processor: cpuid.CPU.BrandName,
		Threads:   runtime.GOMAXPROCS(0),
		Device:    device,
	}
}

func (r *Record) keep(tagged []core.Document) {
	r.Triggers = make([][][3]int, len(tagged))
	for i, d := range tagged {
		r.Triggers[i] = [][3]int{}
		for _, t := range d.Triggers {
			r.Triggers[i] = append(r.Triggers[i], [3]int{t.Start, t.End, slices.Index(r.Types, t.Type)})
		}
	}
}

// fits reports whether the record's predictions lie within the documents.
func (r *Record) fits(test []core.Document) bool {
	if len(r.Triggers) != len(test) || len(r.Swaps) != len(test) || !r.Events.fits(test) || !r.GoldTriggers.fits(test) {
		return false
	}
	for i, d := range test {
		length := len([]rune(d.Text))
		if slices.ContainsFunc(r.Triggers[i], func(t [3]int) bool {
			return t[0] < 0 || t[0] >= t[1] || t[1] > length || t[2] < 0 || t[2] >= len(r.Types)
		}) {
			return false
		}
	}
	return true
}

// Predicted returns copies of the run's test documents, with its triggers.
func (r *Record) Predicted(test []core.Document) []core.Document {
	if r.Events != nil {
		return r.Events.In(test)
	}
	docs := slices.Clone(test)
	for i := range docs {
		docs[i].Triggers = nil
		for _, t := range r.Triggers[i] {
			docs[i].Triggers = append(docs[i].Triggers, core.Trigger{Start: t[0], End: t[1], Type: r.Types[t[2]]})
		}
		docs[i].Tidy()
	}
	return docs
}
