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

// A job is the documents of one request.
type job struct {
	ctx  context.Context
	docs []core.Document
	done chan error
}

// size is about how much work the job is, in bytes of text.
func (j *job) size() (bytes int) {
	for _, d := range j.docs {
		bytes += len(d.Text) + 1
	}
	return bytes
}

// tag waits even if its client has gone, so that the request keeps its place in the queue's count.
func (s *server) tag(ctx context.Context, docs ...core.Document) ([]core.Document, error) {
	j := &job{ctx: ctx, docs: docs, done: make(chan error, 1)}
	s.jobs <- j
	err := <-j.done
	return j.docs, err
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
	for size := first.size(); size < batchBytes; {
		select {
		case j := <-s.jobs:
			batch = append(batch, j)
			size += j.size()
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
	var docs []core.Document
	for _, j := range batch {
		docs = append(docs, j.docs...)
	}
	s.metrics.batches.Observe(float64(len(docs)))
	err := s.supervisor.use(func(model *host.Model) (err error) {
		docs, err = model.Tag(ctx, docs...)
		return err
	})
	for i, j := range batch {
		switch {
		case err == nil:
			j.docs, docs = docs[:len(j.docs)], docs[len(j.docs):]
		case len(batch) > 1 && !errors.Is(err, errRestarting): // one request must not fail the others
			s.run(ctx, batch[i:i+1])
			continue
		}
		j.done <- err
	}
}
