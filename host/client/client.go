// Package client answers the one program that started this process, such as the Python package. Both
// send a JSON object a line, over pipes. A request gets any number of notices, progress and parts,
// and then a result or an error. The process ends with the requests, and so with its client.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// A request has the fields that its Op needs.
type request struct {
	// Op is "load", "tag", "run", "forget", or "cancel" for the request that is under way.
	Op string `json:"op"`
	// Dir is the client's working folder.
	Dir string `json:"dir"`
	// Forget lists the handles of models that the client no longer has.
	Forget []int `json:"forget"`

	loading
	tagging
	// Args is a command line to run.
	Args []string `json:"args"`
}

// A Server holds a client's models.
type Server struct {
	NewHost func() *host.Host
	// Run runs a command line, and returns what it prints.
	Run func(ctx context.Context, args []string, reply *Reply) (string, error)

	models map[int]*host.Model
	loads  int
}

// A job is a request, with the context that the next "cancel" ends.
type job struct {
	request
	ctx context.Context
}

// Serve answers one request at a time, until the requests end or ctx does.
func (s *Server) Serve(ctx context.Context, requests io.Reader, answers io.Writer) (err error) {
	s.models = map[int]*host.Model{}
	defer func() {
		for _, model := range s.models {
			err = errors.Join(err, model.Close())
		}
	}()
	ctx, end := context.WithCancelCause(ctx)
	jobs := make(chan job, 1)
	go func() { end(read(ctx, requests, jobs)) }()
	reply := newReply(answers)
	for {
		select {
		case j := <-jobs:
			if j.Op == "cancel" {
				reply.send("cancelled", true) // a client that has lost its place reads up to this
				continue
			}
			reply.finish(s.answer(core.WithListener(j.ctx, reply.Notice), j.request, reply))
		case <-ctx.Done():
			if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
				return cause
			}
			return nil
		}
	}
}

func read(ctx context.Context, requests io.Reader, jobs chan<- job) error {
	decoder := json.NewDecoder(requests)
	cancel := context.CancelFunc(func() {})
	defer func() { cancel() }()
	for {
		var j job
		if err := decoder.Decode(&j.request); err != nil {
			return err
		}
		cancel() // any other request comes only once the last has its answer
		own, cancelOwn := context.WithCancel(ctx)
		j.ctx, cancel = own, cancelOwn
		jobs <- j
	}
}

func (s *Server) answer(ctx context.Context, r request, reply *Reply) (result any, err error) {
	for _, handle := range r.Forget {
		if model := s.models[handle]; model != nil {
			delete(s.models, handle)
			err = errors.Join(err, model.Close())
		}
	}
	if r.Dir != "" {
		err = errors.Join(err, os.Chdir(r.Dir))
	}
	switch {
	case err != nil:
		return nil, err
	case r.Op == "load":
		return s.load(ctx, r.loading)
	case r.Op == "tag":
		return nil, s.tag(ctx, r.tagging, reply)
	case r.Op == "run":
		return s.Run(ctx, r.Args, reply)
	case r.Op == "forget":
		return nil, nil
	}
	return nil, fmt.Errorf("this evoke does not know the request %q; install the package and the binary together", r.Op)
}
