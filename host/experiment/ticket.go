package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/host"
)

const ticketForm = "%d/%d/%d/%s"

// Ticket names the run to [LoadRun] in another process, which then need read only the
// run's own corpus and pipeline.
func (r *Run) Ticket() string { return fmt.Sprintf(ticketForm, r.Number, r.corpus, r.entry, r.Key) }

// LoadRun returns the run of an experiment that has a number, a key or a ticket.
func LoadRun(ctx context.Context, h *host.Host, path, name string, overrides ...string) (*Run, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	var number, corpus, entry uint
	var key string
	_, err = fmt.Sscanf(name, ticketForm, &number, &corpus, &entry, &key)
	ticket := err == nil && corpus < uint(len(f.corpora)) && entry < uint(len(f.pipelines))
	if ticket {
		f.corpora, f.pipelines, name = f.corpora[corpus:][:1], f.pipelines[entry:][:1], key
	}
	plan, err := f.load(ctx, h, overrides, !ticket)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(plan.Runs, func(r *Run) bool { return name == r.Key || name == fmt.Sprint(r.Number) }); {
	case i >= 0 && ticket:
		plan.Runs[i].Number = int(number)
		fallthrough
	case i >= 0:
		return plan.Runs[i], nil
	case len(name) >= keyLength:
		return nil, fmt.Errorf("the experiment has no run %s; has its file, its data or a plugin changed?", name)
	}
	return nil, fmt.Errorf("there is no run %q; the runs are numbered from 1 to %d, as --list shows", name, len(plan.Runs))
}
