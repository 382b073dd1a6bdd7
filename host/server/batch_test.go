package server

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestABatchGetsTheAnswersOfItsDocumentsInOrder(t *testing.T) {
	r := start(t, inProcess(), released+"crf", Defaults)
	docs := []string{
		`{"text": "Two men attacked.\n[{", "id": "a", "page": {"id": 3}}`,
		`{"text": "", "page": {"id": 4}}`,
		`{"text": "🔥 She died.", "id": "a"}`,
		`{"text": "stdin-4"}`,
	}
	var answers []string
	for _, doc := range docs {
		_, answer := r.ask("/v1/predict", doc)
		answers = append(answers, strings.TrimSpace(answer))
	}
	want := "[" + strings.Join(answers, ",") + "]\n"
	for _, body := range []string{
		"[" + strings.Join(docs, ",") + "]",
		"\ufeff[\r\n  " + strings.Join(docs, ",\r\n  ") + "\r\n]\r\n",
		strings.Join(docs, "\r\n\r\n"),
	} {
		r.want("/v1/predict/batch", body, 200, want)
	}
	r.want("/v1/predict/batch", docs[0], 200, "["+answers[0]+"]")
	r.want("/v1/predict/batch", "[]", 200, "[]")

	r.want("/v1/predict/batch", "Two men died.", 400, "a JSON array of documents")
	r.want("/v1/predict/batch", `["Two men died."]`, 400, "a JSON array of documents")
	r.want("/v1/predict/batch", docs[0]+"\n"+`{"txt": "a"}`, 400, "body:2")
	r.want("/v1/predict/batch", "["+docs[0]+","+docs[1], 400, "a JSON array of documents")
	r.want("/v1/predict/batch", strings.Repeat(request("a")+"\n", maxBatch), 200, `"text":"a"`)
	r.want("/v1/predict/batch", strings.Repeat(request("a")+"\n", maxBatch+1), 413, "at most 10000 documents")
	r.want("/v1/predict", "["+strings.Join(docs, ",")+"]", 400, "4 documents; /v1/predict/batch")
}

func TestBatchesThatAreTaggedTogetherGetTheirOwnAnswers(t *testing.T) {
	r, open := startGated(t, Defaults)
	var clients sync.WaitGroup
	for i, words := range [][]string{{"wait"}, {"wait"}, {"a", "b", "c"}, {"d"}, {"e", "f"}} {
		var docs, answers []string
		for _, word := range words {
			docs = append(docs, request(word))
			answers = append(answers, fmt.Sprintf(`{"text":%q,"triggers":[]}`, word))
		}
		clients.Go(func() {
			r.want("/v1/predict/batch", strings.Join(docs, "\n"), 200, "["+strings.Join(answers, ",")+"]")
		})
		r.until("it is queued", func() bool { return r.metric("evoke_requests_in_flight") == float64(i+1) })
	}
	open()
	clients.Wait()
}
