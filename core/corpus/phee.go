package corpus

import (
	"encoding/json"
	"errors"

	"github.com/evoke-nlp/evoke/core"
)

// phee has a sentence a record. The first item of each event is its trigger:
// [first token, last token, type].
var phee = &Format{
	Name:       "phee",
	Extensions: jsonExtensions,
	Matches:    func(in *Source) bool { return in.has("sentence", "event") },
	Read: func(in *Source) error {
		return in.documents(func(line int, rec record) (core.Document, error) {
			var tokens []string
			var events []listedEvent
			var start int
			if err := bad(rec.need("sentence", &tokens), rec.need("event", &events), rec.take("s_start", &start)); err != nil {
				return core.Document{}, err
			}
			var j joiner
			err := in.addListed(line, &j, tokens, j.sentence(tokens), events, start)
			return j.document(""), err
		}, "id")
	},
}

// A listedEvent is its trigger and then its arguments, each a list.
type listedEvent [][]json.RawMessage

// addListed adds the triggers of events whose indices count from start. A trigger is
// [token, type] or [first, last, type]; a prediction may have scores after that.
func (in *Source) addListed(line int, j *joiner, tokens []string, spans []core.Span, events []listedEvent, start int) error {
	for _, event := range events {
		if len(event) == 0 || len(event[0]) < 2 {
			return badf("an event must start with its trigger: [token, type] or [first token, last token, type]")
		}
		items := event[0]
		if items[1][0] == '"' {
			items = append([]json.RawMessage{items[0]}, items...)
		}
		var first, last int
		var eventType string
		if len(items) < 3 || errors.Join(json.Unmarshal(items[0], &first), json.Unmarshal(items[1], &last), json.Unmarshal(items[2], &eventType)) != nil {
			return badf("a trigger is [token, type] or [first token, last token, type], not %.60s", event[0])
		}
		if err := in.addMention(line, j, tokens, spans, mention{Start: new(first - start), End: new(last - start + 1)}, eventType); err != nil {
			return err
		}
	}
	return nil
}
