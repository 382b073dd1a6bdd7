package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// admit receives a request's body, and only then gives the request a place in the queue, which it
// keeps while work runs. So work must not write to the client, who may be slow to read.
func (s *server) admit(w http.ResponseWriter, r *http.Request, work func(core.Document) error) error {
	doc, leave, err := s.enter(w, r)
	if err != nil {
		return err
	}
	defer leave()
	return work(doc)
}

// enter is [server.admit] for work that outlasts the call. Unless it fails, call leave to give up the place.
func (s *server) enter(w http.ResponseWriter, r *http.Request) (doc core.Document, leave func(), err error) {
	body, err := s.receive(w, r)
	if err != nil {
		return doc, nil, err
	}
	select {
	case s.admitted <- struct{}{}:
	default:
		return doc, nil, s.busy(http.StatusTooManyRequests)
	}
	leave = func() { <-s.admitted }
	doc, err = parseDocument(r.Context(), body)
	if err != nil {
		leave()
		return doc, nil, malformed(err)
	}
	return doc, leave, nil
}

func (s *server) busy(status int) error {
	return refuse(status, "the queue of %d requests is full; try again shortly", s.Queue)
}

func (s *server) receive(w http.ResponseWriter, r *http.Request) ([]byte, error) {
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
		return nil, malformed(err)
	}
	return body, nil
}

func (s *server) tooLarge() error {
	const fix = "send the text in parts, or raise --max-body"
	return refuse(http.StatusRequestEntityTooLarge, "a request is at most %d bytes; %s", s.MaxBody, fix)
}

func malformed(err error) error {
	const example = `{"text": "Two men died."}`
	cause := strings.Replace(err.Error(), "stdin", "body", 1)
	return refuse(http.StatusBadRequest, "the body must be one JSON document, such as %s: %s", example, cause)
}

// parseDocument reads a jsonl record. The document's ID is empty if the record has none.
func parseDocument(ctx context.Context, body []byte) (core.Document, error) {
	docs, err := corpus.Read(ctx, corpus.Options{Format: "jsonl", Stdin: bytes.NewReader(body)}, corpus.Stdin)
	if err != nil {
		return core.Document{}, err
	}
	if len(docs) != 1 {
		return core.Document{}, fmt.Errorf("it has %d documents", len(docs))
	}
	if !hasID(body) {
		docs[0].ID = "" // in place of the one that the reader made up
	}
	return docs[0], nil
}

func hasID(body []byte) bool {
	_, fields, _ := bytes.Cut(body, []byte("{")) // past any byte-order mark or bracket
	for key, value := range gjson.Parse("{" + string(fields)).ForEach {
		if strings.EqualFold(key.Str, "id") && value.String() != "" {
			return true
		}
	}
	return false
}
