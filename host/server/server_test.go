package server

import (
	"bytes"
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
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/plugins"
	"github.com/evoke-nlp/evoke/sdk"
)

const s2jdn = "../testdata/released/1/s2jdn"

// TestMain lets this test binary serve the built-in plugins as processes. Each notes its id in a folder.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "serve" {
		if err := errors.Join(os.WriteFile(filepath.Join(os.Args[2], os.Args[3]), []byte(strconv.Itoa(os.Getpid())), 0o666), plugins.Serve(os.Args[3])); err != nil {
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

func withProcesses(t *testing.T) (h *host.Host, pids string) {
	self, err := os.Executable()
	check(t, err)
	pids = t.TempDir()
	return &host.Host{Plugins: plugins.Builtin(), Command: []string{self, "serve", pids}}, pids
}

// A running is a server, with a client that holds every answer to openapi.json.
type running struct {
	t      *testing.T
	url    string
	client *http.Client
	spec   *openapi3.T
	stop   func() error
}

func start(t *testing.T, h *host.Host, model string, options Options) *running {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, h, model, listener, options) }()
	r := &running{t: t, url: "http://" + listener.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	r.stop = sync.OnceValue(func() error { r.client.CloseIdleConnections(); cancel(); return <-ended })
	t.Cleanup(func() { check(t, r.stop()) })
	_, description := r.ask("/openapi.json", "")
	r.spec, err = openapi3.NewLoader().LoadFromData([]byte(description))
	check(t, err)
	check(t, r.spec.Validate(t.Context()))
	return r
}

// ask makes a GET if there is no body. Headers come in pairs.
func (r *running) ask(path, body string, headers ...string) (status int, answer string) {
	request, _ := http.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""], r.url+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := r.client.Do(request)
	if err != nil {
		r.t.Errorf("%s: %v", path, err)
		return 0, ""
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if r.spec != nil && response.Header.Get("Content-Type") == "application/json" {
		var value any
		described := r.spec.Paths.Find(request.URL.Path).GetOperation(request.Method).Responses.Status(response.StatusCode)
		err = errors.Join(err, json.Unmarshal(data, &value), described.Value.Content.Get("application/json").Schema.Value.VisitJSON(value))
	}
	if err != nil {
		r.t.Errorf("%s: %v", path, err)
	}
	return response.StatusCode, string(data)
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

func TestManyClientsGetTheAnswersOfPredictOrA503WhileTheEncoderRestarts(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	model, err := (&host.Host{Plugins: plugins.Builtin()}).Load(t.Context(), s2jdn)
	check(t, err)
	want, err := model.Tag(t.Context(), splits.Train...)
	check(t, errors.Join(err, model.Close()))

	h, pids := withProcesses(t)
	r := start(t, h, s2jdn, Defaults)
	var answered, refused atomic.Int64
	var killed, done atomic.Bool
	var clients sync.WaitGroup
	for client := range 64 {
		clients.Go(func() {
			for i := client; !done.Load(); i++ {
				doc := want[i%len(want)]
				body, _ := json.Marshal(map[string]string{"id": doc.ID, "text": doc.Text})
				var got core.Document
				switch status, answer := r.ask("/v1/predict", string(body)); {
				case status == http.StatusServiceUnavailable && killed.Load():
					refused.Add(1)
					time.Sleep(50 * time.Millisecond)
				case status != http.StatusOK || json.Unmarshal([]byte(answer), &got) != nil || !cmp.Equal(doc, got, cmpopts.EquateApprox(0, 1.1e-4), cmpopts.EquateEmpty()):
					t.Errorf("got %d %s, want %v", status, answer, doc)
					return
				default:
					answered.Add(1)
				}
			}
		})
	}
	r.until("it answers", func() bool { return answered.Load() > 300 || t.Failed() })
	if documents, batches := r.metric("evoke_batch_documents_sum"), r.metric("evoke_batch_documents_count"); documents <= batches {
		t.Errorf("%v documents took %v batches", documents, batches)
	}
	text, _ := os.ReadFile(filepath.Join(pids, "dmbert"))
	pid, err := strconv.Atoi(string(text))
	if killed.Store(true); err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		t.Errorf("cannot kill the encoder, %q", text)
	}
	r.until("it restarts", func() bool { return r.metric("evoke_restarts_total") == 1 || t.Failed() })
	before := answered.Load()
	r.until("it answers again", func() bool { return answered.Load() > before+300 || t.Failed() })
	done.Store(true)
	clients.Wait()
	if r.want("/healthz", "", http.StatusOK, "ok"); refused.Load() == 0 {
		t.Error("no request met the dead encoder")
	}
}

func TestTheAPI(t *testing.T) {
	r := start(t, &host.Host{Plugins: plugins.Builtin()}, "../testdata/released/1/crf", Options{MaxBody: 200, Queue: 4, Hosts: []string{"Events.example"}})
	const doc = `{"text": "🔥 Two men attacked.", "id": "<a>", "source": {"page": 3}}`
	r.want("/v1/predict", doc, 200, `{"id":"<a>","text":"🔥 Two men attacked.","triggers":[{"start":10,"end":18,"text":"attacked","type":"Attack","score":`)
	r.want("/v1/predict", "\ufeff{\r\n  \"text\": \"\",\r\n  \"source\": 3\r\n}\r\n", 200, `"triggers":[],"source":3}`)
	r.want("/v1/explain", doc, 200, `"features":[{"extractor":"lexical"`)
	r.want("/v1/explain?at=6", doc, 200, `{"words":[{"start":6,"end":9,"text":"men"`)
	r.want("/v1/explain?word=TWO", doc, 200, `"text":"Two"`)
	r.want("/v1/model", "", 200, `"Die"`)
	r.want("/", "", 200, "<textarea")

	r.want("/v1/explain?at=x", doc, 400, "offset")
	for body, part := range map[string]string{"Two men died.": "body", `{"txt": "a"}`: "text", `{"text": 3}`: "text", `{"text": "a"}` + "\n" + `{"text": "b"}`: "2 documents", " ": "one JSON document"} {
		r.want("/v1/predict", body, 400, part)
	}
	r.want("/v1/predict", `{"text": "`+strings.Repeat("a", 200)+`"}`, 413, "--max-body")
	unsized, err := r.client.Post(r.url+"/v1/predict", "", io.MultiReader(bytes.NewReader(make([]byte, 201))))
	check(t, err)
	if check(t, unsized.Body.Close()); unsized.StatusCode != 413 {
		t.Errorf("a body of no stated length gets %s", unsized.Status)
	}
	r.want("/v1/predict", doc, 403, "other sites", "Sec-Fetch-Site", "cross-site")
	r.want("/v1/predict", doc, 403, "--allow-host", "Host", "other.example")
	r.want("/v1/predict", doc, 200, "Attack", "Host", "events.example:80")
	r.want("/metrics", "", 200, `evoke_requests_total{code="413",route="predict"} 2`)
}

// gate is a discriminator that waits at the word "wait", and fails at "fail".
type gate struct{}

var opened chan struct{}

func (*gate) Label(_ context.Context, batch *core.Batch, _ []*core.Block) ([]core.Prediction, error) {
	for _, s := range batch.Sentences {
		switch s.Tokens[0].Text {
		case "wait":
			<-opened
		case "fail":
			return nil, errors.New("a secret")
		}
	}
	return make([]core.Prediction, batch.Words()), nil
}

func TestAFullQueueIsFinishedAtShutdownAndOneBadDocumentFailsAlone(t *testing.T) {
	opened = make(chan struct{})
	h := &host.Host{Plugins: []core.Plugin{sdk.Discriminator[gate]{Name: "memorize", Version: "1", Doc: "a test"}}}
	dir := t.TempDir()
	check(t, os.WriteFile(dir+"/p.toml", []byte("discriminator.plugin = 'memorize'"), 0o666))
	p, err := h.Pipeline(t.Context(), dir+"/p.toml")
	check(t, err)
	_, err = h.Train(t.Context(), host.Job{Pipeline: p, Train: []core.Document{{Text: "a", Triggers: []core.Trigger{{End: 1, Type: "A"}}}}, Out: dir + "/model"})
	check(t, err)

	r := start(t, h, dir+"/model", Options{MaxBody: 100, Queue: 5})
	var clients sync.WaitGroup
	for i, word := range []string{"wait", "wait", "a", "fail", "b"} {
		clients.Go(func() {
			status, answer := r.ask("/v1/predict", `{"text": "`+word+`"}`)
			if want := map[bool]int{true: 500, false: 200}[word == "fail"]; status != want || strings.Contains(answer, "secret") {
				t.Errorf("%s: got %d %s", word, status, answer)
			}
		})
		r.until("it is queued", func() bool { return r.metric("evoke_requests_in_flight") == float64(i+1) })
	}
	r.want("/v1/predict", `{"text": "c"}`, 429, "try again")
	clients.Go(func() { _ = r.stop() }) // its error is checked at the end
	r.until("it stops listening", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		return err != nil || conn.Close() != nil
	})
	close(opened)
	clients.Wait()
}
