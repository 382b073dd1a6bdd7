package formats

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// dygie is DyGIE++'s format: a document a record, with events by sentence whose indices
// run over the document. Its predictions stand beside the gold events, in predicted_events.
var dygie = &Format{
	Name:       "dygie",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.dygieDocument, "doc_key") },
	evidence: func(in *Source) Evidence {
		hasTokens := in.anyRecord(func(rec scan.Record) bool {
			return rec.Fields["sentences"].Get("0").IsArray() && (rec.Has("doc_key") || !rec.Has("text"))
		})
		hasMarks := in.hasTokenized("sentences", "doc_key") || in.hasTokenized("sentences", "events")
		return when(hasTokens && hasMarks, Shape) // RAMS has the same, and marks of its own
	},
}

func (in *Source) dygieDocument(rec scan.Record) (core.Document, error) {
	var sentences [][]string
	if err := rec.Need("sentences", &sentences); err != nil {
		return core.Document{}, err
	}
	key := "events"
	if rec.Has("predicted_events") && in.options.Predictions {
		key = "predicted_events"
	}
	var j joiner
	p := j.sentences(sentences...)
	var err error
	if j.unlabelled, err = in.lacksLabels(rec, key); err != nil {
		return core.Document{}, err
	}
	bySentence, err := rec.TakeList(key)
	if err != nil {
		return core.Document{}, err
	}
	for _, events := range bySentence {
		if err := in.addListedEvents(rec, &j, p, events.Array(), 0); err != nil {
			return core.Document{}, err
		}
	}
	return j.document(""), nil
}
