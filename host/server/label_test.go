package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/label"
	"github.com/evoke-nlp/evoke/plugins"
)

// startLabelling serves a session that trains memorize, and returns its folder too.
func startLabelling(t *testing.T, list string, texts ...string) (*running, string) {
	h := inProcess()
	h.Presets = plugins.Presets()
	options := label.Options{Words: filepath.Join(t.TempDir(), "words.csv"), Out: t.TempDir(), Seed: 1}
	check(t, os.WriteFile(options.Words, []byte(list), 0o666))
	for _, text := range texts {
		options.Texts = append(options.Texts, core.Document{ID: "<i>doc</i>", Text: text})
	}
	var err error
	options.Pipeline, err = h.Pipeline(t.Context(), "memorize")
	check(t, err)
	session, err := label.Open(t.Context(), h, options)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(ServeLabelling(ctx, session, listener, Defaults), session.Close()) }()
	r := &running{t: t, url: "http://" + listener.Addr().String(), client: &http.Client{Transport: &http.Transport{}}}
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		cancel()
		check(t, <-ended)
	})
	return r, options.Out
}

func TestTheLabellingPageHasTheServersGuards(t *testing.T) {
	r, _ := startLabelling(t, "word,type\ndie,Die\n", "Two men died.")
	r.want("/state", "", http.StatusOK, `"words":["Two","men","died","."]`)
	r.want("/state", "", http.StatusForbidden, "only to localhost", "Host", "rebound.example")
	r.want("/undo", "{}", http.StatusForbidden, "other sites", "Sec-Fetch-Site", "cross-site")
	r.want("/word", strings.Repeat(" ", int(Defaults.MaxBody)+1), http.StatusRequestEntityTooLarge, "at most")
	r.want("/word", `{"word": "=1+1", "type": "Die"}`, http.StatusConflict, "start with a letter")
	r.want("/answer", `{"key": "1"}`, http.StatusBadRequest, "needs")
	r.want("/answer", `{"key": "1", "marks": []}`, http.StatusConflict, "no such sentence")
	r.want("/answer", "[", http.StatusBadRequest, "a JSON object")
}
