package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
)

func TestManyClientsGetTheAnswersOfPredictOrA503WhileTheEncoderRestarts(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	model, err := inProcess().Load(t.Context(), released+"s2jdn")
	check(t, err)
	want, err := model.Tag(t.Context(), splits.Train...)
	check(t, errors.Join(err, model.Close()))
	alike := cmp.Options{cmpopts.EquateApprox(0, 1.1e-4), cmpopts.EquateEmpty()}

	h, kill := withProcesses(t)
	r := start(t, h, released+"s2jdn", Defaults)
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
				case status != http.StatusOK, json.Unmarshal([]byte(answer), &got) != nil, !cmp.Equal(doc, got, alike):
					t.Errorf("got %d %s, want %v", status, answer, doc)
					return
				default:
					answered.Add(1)
				}
			}
		})
	}
	r.until("it answers", func() bool { return answered.Load() > 300 || t.Failed() })
	documents, batches := r.metric("evoke_batch_documents_sum"), r.metric("evoke_batch_documents_count")
	if documents <= batches {
		t.Errorf("%v documents took %v batches", documents, batches)
	}
	killed.Store(true)
	kill("dmbert")
	r.until("it restarts", func() bool { return r.metric("evoke_restarts_total") == 1 || t.Failed() })
	before := answered.Load()
	r.until("it answers again", func() bool { return answered.Load() > before+300 || t.Failed() })
	done.Store(true)
	clients.Wait()
	r.want("/healthz", "", http.StatusOK, "ok")
	if refused.Load() == 0 {
		t.Error("no request met the dead encoder")
	}
}

func TestAfterACrashAnotherModelInTheFolderIsNotServed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	install := func(model string) {
		check(t, os.RemoveAll(dir))
		check(t, os.CopyFS(dir, os.DirFS(released+model)))
	}
	install("crf")
	h, kill := withProcesses(t)
	r := start(t, h, dir, Defaults)
	_, first := r.ask("/v1/model", "")

	install("memorize")
	kill("crf")
	r.until("it notices", func() bool {
		_, answer := r.ask("/healthz", "")
		return strings.Contains(answer, "now holds another model") || r.metric("evoke_restarts_total") > 0
	})
	r.want("/healthz", "", 503, "now holds another model")
	r.want("/v1/predict", request("Two men died."), 503, "now holds another model")

	install("crf")
	r.until("it restarts", func() bool { return r.metric("evoke_restarts_total") == 1 })
	r.want("/v1/model", "", 200, first)
}

func TestTheAPI(t *testing.T) {
	r := start(t, inProcess(), released+"crf", Options{MaxBody: 200, Queue: 4, Hosts: []string{"Events.example"}})
	const doc = `{"text": "🔥 Two men attacked.", "id": "<a>", "source": {"page": 3}}`
	const trigger = `{"start":10,"end":18,"text":"attacked","type":"Attack","score":`
	r.want("/v1/predict", doc, 200, `{"id":"<a>","text":"🔥 Two men attacked.","triggers":[`+trigger)
	const indented = "\ufeff{\r\n  \"text\": \"\",\r\n  \"source\": 3\r\n}\r\n"
	r.want("/v1/predict", indented, 200, `{"text":"","triggers":[],"source":3}`)
	r.want("/v1/predict", `{"text": "stdin-1", "id": null}`, 200, `{"text":"stdin-1",`)
	r.want("/v1/predict", "\ufeff"+`{"text": "a", "ID": "stdin-1"}`, 200, `{"id":"stdin-1",`)
	r.want("/v1/explain", doc, 200, `"features":[{"extractor":"lexical"`)
	r.want("/v1/explain", doc, 200, fmt.Sprint(`"trigger":`, trigger, r.predict("🔥 Two men attacked.")[0].Score, "}"))
	r.want("/v1/explain?at=6", doc, 200, `{"words":[{"start":6,"end":9,"text":"men"`)
	r.want("/v1/explain?word=TWO", doc, 200, `"text":"Two"`)
	r.want("/v1/model", "", 200, `"Die"`)
	r.want("/", "", 200, "<textarea")
	r.want("/page/page.js", "", 200, "import")

	r.want("/v1/explain?at=x", doc, 400, "offset")
	for body, part := range map[string]string{
		"Two men died.":                    "body",
		`{"txt": "a"}`:                     "text",
		`{"text": 3}`:                      "text",
		request("a") + "\n" + request("b"): "2 documents",
		" ":                                "one JSON document",
	} {
		r.want("/v1/predict", body, 400, part)
	}
	r.want("/v1/predict", request(strings.Repeat("a", 200)), 413, "--max-body")
	unsized, err := r.client.Post(r.url+"/v1/predict", "", io.MultiReader(bytes.NewReader(make([]byte, 201))))
	check(t, err)
	check(t, unsized.Body.Close())
	if unsized.StatusCode != 413 {
		t.Errorf("a body of no stated length gets %s", unsized.Status)
	}
	r.want("/v1/predict", doc, 403, "other sites", "Sec-Fetch-Site", "cross-site")
	r.want("/v1/predict", doc, 403, "--allow-host", "Host", "other.example")
	r.want("/v1/predict", doc, 200, "Attack", "Host", "events.example:80")
	r.want("/metrics", "", 200, `evoke_requests_total{code="413",route="predict"} 2`)
}

func TestAFullQueueIsFinishedAtShutdownAndOneBadDocumentFailsAlone(t *testing.T) {
	r, open := startGated(t, Options{MaxBody: 100, Queue: 5})
	var clients sync.WaitGroup
	for i, word := range []string{"wait", "wait", "a", "fail", "b"} {
		want := http.StatusOK
		if word == "fail" {
			want = http.StatusInternalServerError
		}
		clients.Go(func() {
			status, answer := r.ask("/v1/predict", request(word))
			if status != want || strings.Contains(answer, "secret") {
				t.Errorf("%s: got %d %s", word, status, answer)
			}
		})
		r.until("it is queued", func() bool { return r.metric("evoke_requests_in_flight") == float64(i+1) })
	}
	r.want("/v1/predict", request("c"), 429, "try again")
	r.want("/healthz", "", 503, "is full")
	clients.Go(func() { _ = r.stop() }) // its error is checked at the end
	r.until("it stops listening", func() bool {
		conn, err := net.Dial("tcp", r.address)
		return err != nil || conn.Close() != nil
	})
	open()
	clients.Wait()
}
