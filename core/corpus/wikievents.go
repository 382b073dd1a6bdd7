package corpus

import (
	"encoding/json"

	"github.com/evoke-nlp/evoke/core"
)

// wikiEvents has a document a record, with triggers that index its tokens. The text is
// made from those, since the record's own runs sentences together.
var wikiEvents = &Format{
	Name:       "wikievents",
	Extensions: jsonExtensions,
	Matches:    func(in *Source) bool { return in.has("tokens", "sentences", "event_mentions") },
	Read:       func(in *Source) error { return in.documents(in.wikiEventsDocument, "doc_id") },
}

func (in *Source) wikiEventsDocument(line int, rec record) (doc core.Document, err error) {
	var tokens []string
	var sentences [][]json.RawMessage // each its tokens and its text
	var events []eventMention
	if err := bad(rec.need("tokens", &tokens), rec.need("sentences", &sentences), rec.need("event_mentions", &events)); err != nil {
		return doc, err
	}
	var starts []int
	total := 0
	for _, s := range sentences {
		var own []json.RawMessage
		if len(s) == 0 || json.Unmarshal(s[0], &own) != nil {
			return doc, badf(`each of "sentences" must start with the list of its tokens`)
		}
		starts, total = append(starts, total), total+len(own)
	}
	if total != len(tokens) {
		return doc, badf(`"sentences" has %d tokens, but "tokens" has %d`, total, len(tokens))
	}
	var j joiner
	err = in.addEventMentions(line, &j, tokens, starts, events)
	return j.document(""), err
}
