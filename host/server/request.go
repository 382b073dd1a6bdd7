package server

import (
	"errors"
	"net/http"
	"os"

	"github.com/evoke-nlp/evoke/core"
)

// admit receives a request's body, and only then gives the request a place in the queue, which it
// keeps while work runs. So work must not write to the client, who may be slow to read.
func (s *server) admit(w http.ResponseWriter, r *http.Request, parse parser, work func([]core.Document) error) error {
	docs, leave, err := s.enter(w, r, parse)
	if err != nil {
		return err
	}
	defer leave()
	return work(docs)
}

// enter is [server.admit] for work that outlasts the call. Unless it fails, call leave to give up the place.
func (s *server) enter(
	w http.ResponseWriter, r *http.Request, parse parser,
) (docs []core.Document, leave func(), err error) {
	body, err := s.receive(w, r)
	if err != nil {
		return nil, nil, err
	}
	select {
	case s.admitted <- struct{}{}:
	default:
		return nil, nil, s.busy(http.StatusTooManyRequests)
	}
	leave = func() { <-s.admitted }
	docs, err = parse(r.Context(), body)
	if err != nil {
		leave()
		return nil, nil, err
	}
	return docs, leave, nil
}

func (s *server) busy(status int) error {
	return refuse(status, "the queue of %d requests is full; try again shortly", s.Queue)
}

func (s *site) receive(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > s.MaxBody {
		return nil, s.tooLarge()
	}
	body, err := s.transfers.read(w, http.MaxBytesReader(w, r.Body, s.MaxBody))
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overLimit:
		return nil, s.tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the body did not arrive in time; send it again")
	case err != nil:
		return nil, malformed("whole", err)
	}
	return body, nil
}

func (s *site) tooLarge() error {
	const fix = "send the text in parts, or raise --max-body"
	return refuse(http.StatusRequestEntityTooLarge, "a request is at most %d bytes; %s", s.MaxBody, fix)
}
