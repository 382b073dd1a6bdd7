package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/plugins"
	"github.com/evoke-nlp/evoke/sdk"
)

// released holds small trained models.
const released = "../testdata/released/1/"

const sparseCRF = "extractor = [{plugin = 'lexical'}]\ndiscriminator.plugin = 'crf'"

// TestMain lets this test binary serve the built-in plugins as processes. Each notes its id in a folder.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "serve" {
		pids, plugin := os.Args[2], os.Args[3]
		noted := os.WriteFile(filepath.Join(pids, plugin), []byte(strconv.Itoa(os.Getpid())), 0o666)
		if err := errors.Join(noted, plugins.Serve(plugin)); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inProcess() *host.Host { return &host.Host{Plugins: plugins.Builtin()} }

// withProcesses returns a host whose plugins are processes, and a function that kills one of them.
func withProcesses(t *testing.T) (h *host.Host, kill func(plugin string)) {
	self, err := os.Executable()
	check(t, err)
	pids := t.TempDir()
	kill = func(plugin string) {
		text, _ := os.ReadFile(filepath.Join(pids, plugin))
		pid, err := strconv.Atoi(string(text))
		if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
			t.Errorf("cannot kill %s, whose id is %q", plugin, text)
		}
	}
	return &host.Host{Plugins: plugins.Builtin(), Command: []string{self, "serve", pids}}, kill
}

// train returns the folder of a new model.
func train(t *testing.T, h *host.Host, pipelineText string, job host.Job) string {
	file := filepath.Join(t.TempDir(), "p.toml")
	check(t, os.WriteFile(file, []byte(pipelineText), 0o666))
	var err error
	job.Pipeline, err = h.Pipeline(t.Context(), file)
	check(t, err)
	job.Out = filepath.Join(t.TempDir(), "model")
	_, err = h.Train(t.Context(), job)
	check(t, err)
	return job.Out
}

// gate is a discriminator that waits at the word "wait", fails at "fail", and tags "died".
type gate struct{}

var opened chan struct{}

func (*gate) Label(_ context.Context, batch *core.Batch, _ []*core.Block) ([]core.Prediction, error) {
	var predictions []core.Prediction
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			p := core.Prediction{Score: 1}
			switch token.Text {
			case "wait":
				<-opened
			case "fail":
				return nil, errors.New("a secret")
			case "died":
				p.Label = core.Begin(1)
			}
			predictions = append(predictions, p)
		}
	}
	return predictions, nil
}

// startGated serves a model of a gate, and returns a function that opens the gate.
func startGated(t *testing.T, options Options) (r *running, open func()) {
	opened = make(chan struct{})
	h := &host.Host{Plugins: []core.Plugin{sdk.Discriminator[gate]{Name: "gate", Version: "1", Doc: "a test"}}}
	docs := []core.Document{{Text: "died", Triggers: []core.Trigger{{End: 4, Type: "Die"}}}}
	r = start(t, h, train(t, h, "discriminator.plugin = 'gate'", host.Job{Train: docs}), options)
	open = sync.OnceFunc(func() { close(opened) })
	t.Cleanup(open)
	return r, open
}

// A running is a server, with a client that holds every answer to openapi.json.
type running struct {
	t       *testing.T
	address string
	url     string
	client  *http.Client
	spec    *openapi3.T
	stop    func() error
}

func start(t *testing.T, h *host.Host, model string, options Options) *running {
	return startAt(t, "127.0.0.1:0", h, model, options)
}

func startAt(t *testing.T, address string, h *host.Host, model string, options Options) *running {
	listener, err := net.Listen("tcp", address)
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, h, model, listener, options) }()
	r := &running{
		t:       t,
		address: listener.Addr().String(),
		url:     "http://" + listener.Addr().String(),
		client:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	r.stop = sync.OnceValue(func() error {
		r.client.CloseIdleConnections()
		cancel()
		return <-ended
	})
	t.Cleanup(func() { check(t, r.stop()) })
	_, description := r.ask("/openapi.json", "")
	r.spec, err = openapi3.NewLoader().LoadFromData([]byte(description))
	check(t, err)
	check(t, r.spec.Validate(t.Context()))
	return r
}

// ask makes a GET if there is no body. Headers come in pairs.
func (r *running) ask(path, body string, headers ...string) (status int, answer string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, r.url+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.client.Do(request)
	if err != nil {
		r.t.Errorf("%s: %v", path, err)
		return 0, ""
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err := errors.Join(err, r.conforms(response, string(data))); err != nil {
		r.t.Errorf("%s: %v", path, err)
	}
	return response.StatusCode, string(data)
}

// conforms checks each line of a JSON answer against openapi.json.
func (r *running) conforms(response *http.Response, answer string) error {
	mediaType := response.Header.Get("Content-Type")
	if r.spec == nil || !strings.HasSuffix(mediaType, "json") {
		return nil
	}
	operation := r.spec.Paths.Find(response.Request.URL.Path).GetOperation(response.Request.Method)
	schema := operation.Responses.Status(response.StatusCode).Value.Content.Get(mediaType).Schema.Value
	for line := range strings.Lines(answer) {
		var value any
		if err := errors.Join(json.Unmarshal([]byte(line), &value), schema.VisitJSON(value)); err != nil {
			return err
		}
	}
	return nil
}

func (r *running) want(path, body string, status int, part string, headers ...string) {
	r.t.Helper()
	if got, answer := r.ask(path, body, headers...); got != status || !strings.Contains(answer, part) {
		r.t.Errorf("%s with %.60q: got %d %.300s, want %d with %q", path, body, got, answer, status, part)
	}
}

func (r *running) until(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Errorf("it never came to pass that %s", what)
			return
		}
	}
}

func (r *running) metric(name string) (value float64) {
	_, text := r.ask("/metrics", "")
	_, rest, _ := strings.Cut(text, "\n"+name+" ")
	_, _ = fmt.Sscan(rest, &value) // zero if it is not there yet
	return value
}

// request returns the body of a request to tag a text.
func request(text string) string {
	body, _ := json.Marshal(map[string]string{"text": text})
	return string(body)
}

// predict returns the triggers that /v1/predict finds.
func (r *running) predict(text string) []core.Trigger {
	_, answer := r.ask("/v1/predict", request(text))
	var doc core.Document
	check(r.t, json.Unmarshal([]byte(answer), &doc))
	return doc.Triggers
}
