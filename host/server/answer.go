package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// A refusal is an error that the client may see.
type refusal struct {
	status  int
	Message string `json:"error"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// refusalOf logs any other error and keeps it from the client: a plugin's message may quote other clients' text.
func refusalOf(r *http.Request, err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if r.Context().Err() != nil {
		return refuse(http.StatusServiceUnavailable, "the request was cancelled")
	}
	logError(r.Context(), "a request failed", err)
	return refuse(http.StatusInternalServerError, "the model failed on this request; the server's log says why")
}

// handle answers with the error that a handler returns. Such a handler must not have begun an answer of its own.
func (s *site) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		if err == nil {
			return
		}
		refused := refusalOf(r, err)
		switch refused.status {
		case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusServiceUnavailable:
			w.Header().Set("Retry-After", "1")
		}
		body, _ := json.Marshal(refused) // a string always has a JSON form
		s.send(w, refused.status, append(body, '\n'))
	}
}

func (s *site) answer(w http.ResponseWriter, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	s.send(w, http.StatusOK, append(body, '\n'))
	return nil
}

func (s *site) send(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = s.transfers.write(w, body) // it fails only if the client has gone or stalled
}
