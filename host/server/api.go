package server

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (s *server) predict(w http.ResponseWriter, r *http.Request) error {
	lines, err := s.tagBody(w, r, parseOne)
	if err != nil {
		return err
	}
	s.send(w, http.StatusOK, lines[0])
	return nil
}

func (s *server) predictBatch(w http.ResponseWriter, r *http.Request) error {
	lines, err := s.tagBody(w, r, parseBatch)
	if err != nil {
		return err
	}
	for i, line := range lines {
		lines[i] = bytes.TrimSuffix(line, []byte("\n"))
	}
	s.send(w, http.StatusOK, slices.Concat([]byte("["), bytes.Join(lines, []byte(",")), []byte("]\n")))
	return nil
}

// tagBody tags a request's documents, and returns a line of jsonl for each.
func (s *server) tagBody(w http.ResponseWriter, r *http.Request, parse parser) (lines [][]byte, err error) {
	err = s.admit(w, r, parse, func(docs []core.Document) error {
		tagged, err := s.tag(r.Context(), docs...)
		if err != nil {
			return err
		}
		file, err := corpus.Encode("jsonl", tagged...)
		for line := range bytes.Lines(file) {
			if rest, unnamed := bytes.CutPrefix(line, []byte(`{"id":"",`)); unnamed {
				line = append([]byte("{"), rest...)
			}
			lines = append(lines, line)
		}
		return err
	})
	return lines, err
}

func (s *server) explain(w http.ResponseWriter, r *http.Request) error {
	focus, err := parseFocus(r.URL.Query())
	if err != nil {
		return err
	}
	var words []host.Explanation
	err = s.admit(w, r, parseOne, func(docs []core.Document) error {
		s.explaining.Lock()
		defer s.explaining.Unlock()
		if err := r.Context().Err(); err != nil {
			return err
		}
		return s.supervisor.use(func(model *host.Model) (err error) {
			words, err = model.Explain(context.WithoutCancel(r.Context()), docs[0], focus)
			return err
		})
	})
	if err != nil {
		return err
	}
	return s.answer(w, map[string]any{"words": words})
}

func parseFocus(query url.Values) (host.Focus, error) {
	focus := host.Focus{Words: query["word"]}
	if query.Has("at") {
		at, err := strconv.Atoi(query.Get("at"))
		if err != nil || at < 0 {
			return focus, refuse(http.StatusBadRequest, "at is an offset into the text, in code points from 0")
		}
		focus.At = &at
	}
	return focus, nil
}

func (s *server) describe(w http.ResponseWriter, _ *http.Request) error {
	var answer struct {
		ID      string     `json:"id"`
		Name    string     `json:"name"`
		Version string     `json:"evoke_version"`
		Plugins []string   `json:"plugins"`
		DevF1   *float64   `json:"dev_f1,omitempty"`
		Types   core.Types `json:"types"`
		core.Schema
	}
	answer.ID = s.supervisor.id
	answer.Name = filepath.Base(s.supervisor.dir)
	answer.Version = host.Version()
	err := s.supervisor.use(func(model *host.Model) error {
		if dev := model.Training().Dev; dev != nil {
			answer.DevF1 = new(dev.Classification.F1())
		}
		answer.Plugins = model.Plugins()
		answer.Types = model.Types()
		answer.Schema = model.Schema()
		return nil
	})
	if err != nil {
		return err
	}
	return s.answer(w, answer)
}

// health says ok only if a request to tag would be taken now.
func (s *server) health(w http.ResponseWriter, _ *http.Request) error {
	if err := s.supervisor.use((*host.Model).Err); err != nil {
		return err
	}
	if len(s.admitted) == cap(s.admitted) {
		return s.busy(http.StatusServiceUnavailable)
	}
	return s.answer(w, map[string]string{"status": "ok"})
}
