package formats

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// wikiEvents has a document a record, with triggers that index its tokens. The text is
// made from those, since the record's own runs sentences together.
var wikiEvents = &Format{
	Name:       "wikievents",
	Extensions: recordExtensions,
	Matches:    func(in *Source) bool { return in.hasTokenized("tokens", "sentences", "event_mentions") },
	Read:       func(in *Source) error { return in.documents(in.wikiEventsDocument, "doc_id") },
}

func (in *Source) wikiEventsDocument(rec scan.Record) (core.Document, error) {
	var tokens []string
	if err := rec.Need("tokens", &tokens); err != nil {
		return core.Document{}, err
	}
	var starts []int
	total := 0
	for _, s := range rec.Remove("sentences").Array() { // each is its tokens and its text
		starts = append(starts, total)
		total += int(s.Get("0.#").Int())
	}
	if total != len(tokens) {
		return core.Document{}, rec.Faultf(`"sentences" has %d tokens, but "tokens" has %d`, total, len(tokens))
	}
	sentences, err := cutAt(rec, tokens, starts)
	if err != nil {
		return core.Document{}, err
	}
	var j joiner
	err = in.addEventMentions(rec, "event_mentions", &j, j.sentences(sentences...))
	return j.document(""), err
}
