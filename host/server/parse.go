package server

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// maxBatch is the most documents in a request. Each takes memory, however short it is.
const maxBatch = 10000

// A parser reads the documents of a body, or refuses it.
type parser func(ctx context.Context, body []byte) ([]core.Document, error)

func parseOne(ctx context.Context, body []byte) ([]core.Document, error) {
	const form = `one JSON document, such as {"text": "Two men died."}`
	records := recordsOf(body)
	if len(records) > 1 {
		return nil, malformed(form, fmt.Errorf("it has %s; /v1/predict/batch tags several", countOf(records)))
	}
	docs, err := readRecords(ctx, body, records)
	if err == nil && len(docs) != 1 {
		err = fmt.Errorf("it has %d documents", len(docs))
	}
	if err != nil {
		return nil, malformed(form, err)
	}
	return docs, nil
}

func parseBatch(ctx context.Context, body []byte) ([]core.Document, error) {
	records := recordsOf(body)
	if len(records) > maxBatch {
		return nil, refuse(http.StatusRequestEntityTooLarge,
			"a batch has at most %d documents; send them in several requests", maxBatch)
	}
	docs, err := readRecords(ctx, body, records)
	if err == nil && len(docs) != len(records) { // the answers must line up with what was sent
		err = fmt.Errorf("it has %d records, which make %d documents", len(records), len(docs))
	}
	if err != nil {
		return nil, malformed(`a JSON array of documents, such as [{"text": "Two men died."}], or JSON lines`, err)
	}
	return docs, nil
}

func malformed(form string, err error) error {
	cause := strings.Replace(err.Error(), "stdin", "body", 1)
	return refuse(http.StatusBadRequest, "the body must be %s: %s", form, cause)
}

// readRecords reads a body as jsonl. A document's ID is empty if its record has none.
func readRecords(ctx context.Context, body []byte, records []gjson.Result) ([]core.Document, error) {
	docs, err := corpus.Read(ctx, corpus.Options{Format: "jsonl", Stdin: bytes.NewReader(body)}, corpus.Stdin)
	for i := range min(len(docs), len(records)) {
		if !hasID(records[i]) {
			docs[i].ID = "" // in place of the one that the reader made up
		}
	}
	return docs, err
}

// recordsOf returns a body's JSON values, with an array's items in its place. It checks
// nothing, and stops once there are more than maxBatch.
func recordsOf(body []byte) (records []gjson.Result) {
	add := func(_, record gjson.Result) bool {
		records = append(records, record)
		return len(records) <= maxBatch
	}
	gjson.ForEachLine(strings.TrimPrefix(string(body), "\ufeff"), func(value gjson.Result) bool {
		if value.IsArray() {
			value.ForEach(add)
		} else if value.IsObject() {
			add(gjson.Result{}, value)
		}
		return len(records) <= maxBatch
	})
	return records
}

func countOf(records []gjson.Result) string {
	if len(records) > maxBatch {
		return fmt.Sprintf("over %d documents", maxBatch)
	}
	return fmt.Sprintf("%d documents", len(records))
}

func hasID(record gjson.Result) bool {
	for key, value := range record.ForEach {
		if strings.EqualFold(key.Str, "id") && value.String() != "" {
			return true
		}
	}
	return false
}
