package server

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/label"
)

// A labelSite is the page of a labelling session. Its routes are for that page alone.
type labelSite struct {
	site
	session *label.Session
}

// ServeLabelling answers on the listener, which it closes, and trains in the background, until ctx ends.
// It has the guards and limits of [Serve].
func ServeLabelling(ctx context.Context, session *label.Session, listener net.Listener, options Options) error {
	core.Say(ctx, "label at http://%s; Ctrl-C stops, and the same command goes on", listener.Addr())
	s := &labelSite{newSite(options), session}
	ctx, stop := context.WithCancel(ctx)
	var training sync.WaitGroup
	training.Go(func() { session.TrainInBackground(ctx) })
	defer training.Wait()
	defer stop()
	return s.serve(ctx, context.WithoutCancel(ctx), listener, s.routes(), func() {})
}

// A labelRequest has the fields that its route needs.
type labelRequest struct {
	Key   string       `json:"key"`
	Marks []label.Mark `json:"marks"`
	label.Word
}

func (s *labelSite) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /answer", s.change(func(r labelRequest) error {
		if r.Marks == nil {
			return refuse(http.StatusBadRequest, `an answer needs "marks"; [] says that there is no event`)
		}
		return s.session.Answer(r.Key, r.Marks)
	}))
	mux.Handle("POST /skip", s.change(func(r labelRequest) error { return s.session.Skip(r.Key) }))
	mux.Handle("POST /undo", s.change(func(labelRequest) error { return s.session.Undo() }))
	mux.Handle("POST /word", s.change(func(r labelRequest) error { return s.session.AddWord(r.Word) }))
	mux.Handle("POST /train", s.change(func(labelRequest) error {
		s.session.AskForTraining()
		return nil
	}))
	mux.Handle("GET /state", s.handle(s.state))
	mux.Handle("GET /page/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "page/label.html")
	})
	return mux
}

// change answers with the new state, once the change is on the disk.
func (s *labelSite) change(apply func(labelRequest) error) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		body, err := s.receive(w, r)
		if err != nil {
			return err
		}
		var request labelRequest
		if err := json.Unmarshal(body, &request); err != nil {
			return malformed("a JSON object", err)
		}
		err = apply(request)
		if _, isRefusal := errors.AsType[*refusal](err); isRefusal {
			return err
		} else if _, isMistake := errors.AsType[label.Refusal](err); isMistake {
			return refuse(http.StatusConflict, "%v", err)
		} else if err != nil { // such as a full disk, which the one person must know of
			return refuse(http.StatusInternalServerError, "%v", err)
		}
		return s.state(w, r)
	})
}

func (s *labelSite) state(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Cache-Control", "no-store")
	return s.answer(w, map[string]any{"question": s.session.Next(), "status": s.session.Status()})
}
