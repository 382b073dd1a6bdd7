package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

// begin starts a JSON answer. A client that does not read it cannot hold its place for ever.
func begin(w http.ResponseWriter, status int) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute)) // not every writer has one
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
}

func answer(w http.ResponseWriter, status int, value any) {
	begin(w, status)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the client has gone
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	answer(w, status, map[string]string{"error": fmt.Sprintf(format, args...)})
}

// fail keeps a plugin's message from the client, since it may quote other clients' text.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, errRestarting) || r.Context().Err() != nil:
		refuse(w, http.StatusServiceUnavailable, "%v", errRestarting)
	default:
		core.Say(r.Context(), "%s a request failed: %v", time.Now().Format(time.TimeOnly), err)
		refuse(w, http.StatusInternalServerError, "the model failed on this document; the server's log says why")
	}
}

// admit gives a request its place in the queue before its body is read, and passes on its document.
func (s *server) admit(handle func(http.ResponseWriter, *http.Request, core.Document)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.admitted <- struct{}{}:
			defer func() { <-s.admitted }()
		default:
			refuse(w, http.StatusTooManyRequests, "%d requests are already under way; try again shortly", s.Queue)
			return
		}
		var body []byte
		var err error
		if r.ContentLength <= s.MaxBody {
			body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, s.MaxBody))
		}
		if _, large := errors.AsType[*http.MaxBytesError](err); large || r.ContentLength > s.MaxBody {
			refuse(w, http.StatusRequestEntityTooLarge, "a request is at most %d bytes; send the text in parts, or raise --max-body", s.MaxBody)
			return
		}
		var docs []core.Document
		if err == nil {
			docs, err = corpus.Read(r.Context(), corpus.Options{Format: "jsonl", Stdin: bytes.NewReader(body)}, corpus.Stdin)
		}
		if err == nil && len(docs) != 1 {
			err = fmt.Errorf("it has %d documents", len(docs))
		}
		if err != nil {
			refuse(w, http.StatusBadRequest, `the body must be one JSON document, such as {"text": "Two men died."}: %s`, strings.Replace(err.Error(), "stdin", "body", 1))
			return
		}
		handle(w, r, docs[0])
	}
}

func (s *server) predict(w http.ResponseWriter, r *http.Request, doc core.Document) {
	tagged, err := s.tag(r.Context(), doc)
	if err != nil {
		fail(w, r, err)
		return
	}
	begin(w, http.StatusOK)
	if out, err := corpus.NewWriter("jsonl", "", w); err == nil {
		_ = out.Write(tagged) // it fails only if the client has gone
	}
}

func (s *server) explain(w http.ResponseWriter, r *http.Request, doc core.Document) {
	query := r.URL.Query()
	focus := host.Focus{Words: query["word"]}
	if query.Has("at") {
		at, err := strconv.Atoi(query.Get("at"))
		if focus.At = &at; err != nil || at < 0 {
			refuse(w, http.StatusBadRequest, "at is an offset into the text, in code points from 0")
			return
		}
	}
	var explanations []host.Explanation
	err := s.keeper.use(func(model *host.Model) (err error) {
		s.explaining.Lock()
		defer s.explaining.Unlock()
		if err = r.Context().Err(); err == nil {
			explanations, err = model.Explain(context.WithoutCancel(r.Context()), doc, focus)
		}
		return err
	})
	if err != nil {
		fail(w, r, err)
		return
	}
	answer(w, http.StatusOK, map[string]any{"words": explanations})
}

func (s *server) describe(w http.ResponseWriter, r *http.Request) {
	var types core.Types
	if err := s.keeper.use(func(model *host.Model) error { types = model.Types(); return nil }); err != nil {
		fail(w, r, err)
		return
	}
	answer(w, http.StatusOK, map[string]any{"types": types})
}

func (s *server) health(w http.ResponseWriter, r *http.Request) {
	if err := s.keeper.use((*host.Model).Err); err != nil {
		fail(w, r, err)
		return
	}
	answer(w, http.StatusOK, map[string]string{"status": "ok"})
}
