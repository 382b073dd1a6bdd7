package corpus

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// dygie is DyGIE++'s format: a document a record, with events by sentence whose indices
// run over the document. Its predictions stand beside the gold events, in predicted_events.
var dygie = &Format{
	Name:       "dygie",
	Extensions: jsonExtensions,
	Matches: func(in *Source) bool {
		return in.has("sentences", "doc_key") || in.has("sentences", "events") && !in.has("text")
	},
	Read: func(in *Source) error {
		return in.documents(func(line int, rec record) (core.Document, error) {
			var sentences [][]string
			var events [][]listedEvent
			key := "events"
			if rec["predicted_events"] != nil && in.options.Predictions {
				key = "predicted_events"
			}
			if rec[key] == nil {
				if err := in.Unlabelled(`DyGIE++ data`, `its records need "events"`); err != nil {
					return core.Document{}, err
				}
			}
			if err := bad(rec.need("sentences", &sentences), rec.take(key, &events)); err != nil {
				return core.Document{}, err
			}
			var j joiner
			err := in.addListed(line, &j, slices.Concat(sentences...), j.sentences(sentences), slices.Concat(events...), 0)
			return j.document(""), err
		}, "doc_key")
	},
}
