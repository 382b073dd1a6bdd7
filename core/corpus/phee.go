package corpus

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
)

// phee has a sentence a line. The first item of each event is its trigger:
// [first token, last token, type].
var phee = &format{
	name:       "phee",
	extensions: []string{".json", ".jsonl"},
	matches:    func(in *source) bool { return firstRecordHas(in, "sentence", "event") },
	read:       func(r *reading, in *source) error { return readRecords(r, in, pheeDocument) },
}

func pheeDocument(rec record) (core.Document, error) {
	var tokens []string
	var events [][][]json.RawMessage
	var start int
	if err := errors.Join(rec.need("sentence", &tokens), rec.need("event", &events), rec.take("s_start", &start)); err != nil {
		return core.Document{}, err
	}
	var j joiner
	spans := j.sentence(tokens)
	for i, event := range events {
		var first, last int
		var eventType string
		if len(event) == 0 || len(event[0]) != 3 || errors.Join(json.Unmarshal(event[0][0], &first),
			json.Unmarshal(event[0][1], &last), json.Unmarshal(event[0][2], &eventType)) != nil || eventType == "" {
			return core.Document{}, fmt.Errorf("event %d must start with [first token, last token, type]", i+1)
		}
		first, last = first-start, last-start
		if first < 0 || first > last || last >= len(tokens) {
			return core.Document{}, fmt.Errorf("event %d runs from token %d to %d, but the tokens are numbered 0 to %d", i+1, first, last, len(tokens)-1)
		}
		j.trigger(spans[first], spans[last], eventType)
	}
	return j.document(""), nil
}
