package server

import (
	"context"
	"errors"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

const (
	// batchers is how many batches are under way: one long document then holds up no others.
	batchers = 2
	// batchBytes is how much text ends a batch.
	batchBytes = 64 << 10
)

type job struct {
	ctx  context.Context
	doc  core.Document
	done chan error
}

// tag waits even if its client has gone, so that the document keeps its place in the queue's count.
func (s *server) tag(ctx context.Context, doc core.Document) (core.Document, error) {
	j := &job{ctx: ctx, doc: doc, done: make(chan error, 1)}
	s.jobs <- j
	err := <-j.done
	return j.doc, err
}

// work tags together whatever has gathered while it was busy. A lone request waits for nothing.
func (s *server) work(ctx context.Context) {
	for {
		select {
		case first := <-s.jobs:
			s.run(ctx, dropAbandoned(s.gather(first)))
		case <-ctx.Done():
			return
		}
	}
}

// gather makes a batch of a job and those that are already waiting.
func (s *server) gather(first *job) []*job {
	batch := []*job{first}
	for size := len(first.doc.Text); size < batchBytes; {
		select {
		case j := <-s.jobs:
			batch = append(batch, j)
			size += len(j.doc.Text)
		default:
			return batch
		}
	}
	return batch
}

// dropAbandoned ends the jobs whose clients have gone, and returns the rest.
func dropAbandoned(batch []*job) []*job {
	return slices.DeleteFunc(batch, func(j *job) bool {
		gone := j.ctx.Err()
		if gone != nil {
			j.done <- gone
		}
		return gone != nil
	})
}

func (s *server) run(ctx context.Context, batch []*job) {
	if len(batch) == 0 {
		return
	}
	docs := make([]core.Document, len(batch))
	for i, j := range batch {
		docs[i] = j.doc
	}
	s.metrics.batches.Observe(float64(len(batch)))
	err := s.keeper.use(func(model *host.Model) (err error) {
		docs, err = model.Tag(ctx, docs...)
		return err
	})
	for i, j := range batch {
		switch {
		case err == nil:
			j.doc = docs[i]
		case len(batch) > 1 && !errors.Is(err, errRestarting): // one document must not fail the others
			s.run(ctx, batch[i:i+1])
			continue
		}
		j.done <- err
	}
}
