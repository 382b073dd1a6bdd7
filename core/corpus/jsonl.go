package corpus

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// jsonLines is Evoke's own format: a document a line.
var jsonLines = &Format{
	Name:       "jsonl",
	Extensions: jsonExtensions,
	Matches:    func(in *Source) bool { return in.has("text", "triggers") },
	Read:       func(in *Source) error { return in.documents(in.jsonDocument, "id", "ID", "Id") },
	write:      writeJSONL,
	keeps:      ^0,
}

type jsonTrigger struct {
	Start, End *float64 // a data frame writes 7 as 7.0
	Text, Type string
	Score      float64
}

func isWhole(x *float64) bool { return x != nil && *x == float64(int32(*x)) }

func (in *Source) jsonDocument(line int, rec record) (doc core.Document, err error) {
	var triggers []jsonTrigger
	for _, key := range slices.Sorted(maps.Keys(rec)) { // "Text" is "text"
		if lower := strings.ToLower(strings.TrimSpace(key)); rec[lower] == nil && (lower == "text" || lower == "triggers") {
			rec[lower] = rec[key]
			delete(rec, key)
		}
	}
	doc.Unlabelled = rec["triggers"] == nil || string(rec["triggers"]) == "null"
	if doc.Unlabelled && in.options.Labelled && rec["text"] != nil {
		return doc, badf(`the record has no "triggers", so it is unlabelled; its fields are %.40q; `+
			`write "triggers": [] for a text with no events`, slices.Sorted(maps.Keys(rec)))
	}
	words := rec[wordsKey]
	delete(rec, wordsKey)
	if err := bad(rec.need("text", &doc.Text), rec.take("triggers", &triggers)); err != nil {
		return doc, err
	}
	if len(rec) > 0 {
		doc.Extra = rec
	}
	text := []rune(doc.Text)
	for i, t := range triggers {
		if !isWhole(t.Start) || !isWhole(t.End) || strings.TrimSpace(t.Type) == "" {
			return doc, badf(`trigger %d needs a "type", and whole numbers for "start" and "end"`, i+1)
		}
		trigger, problem := mark{line, t.Type, []core.Span{{Start: int(*t.Start), End: int(*t.End)}}, t.Text}.check(text)
		if trigger.Score = t.Score; problem == "" {
			doc.Triggers = append(doc.Triggers, trigger)
		} else if err := in.mismatch(line, "trigger %d: %s; offsets count Unicode code points from 0, and the end is excluded", i+1, problem); err != nil {
			return doc, err
		}
	}
	doc.Words, err = parseWords(words, len(text))
	return doc, bad(err)
}

func writeJSONL(w *Writer, d core.Document) error {
	line, encoder := &w.buffer, w.encoder()
	var errs []error
	field := func(before byte, key string, value any) {
		line.WriteByte(before)
		errs = append(errs, encoder.Encode(key))
		line.Bytes()[line.Len()-1] = ':' // over the newline that Encode adds
		errs = append(errs, encoder.Encode(value))
		line.Truncate(line.Len() - 1)
	}
	field('{', "id", d.ID)
	field(',', "text", d.Text)
	if !d.Unlabelled || len(d.Triggers) > 0 {
		field(',', "triggers", append([]core.Trigger{}, d.Triggers...))
	}
	if d.Words != nil {
		line.Write(appendWords([]byte(`,"`+wordsKey+`":`), d.Words))
	}
	for _, key := range slices.Sorted(maps.Keys(d.Extra)) {
		field(',', key, d.Extra[key])
	}
	line.WriteString("}\n")
	return errors.Join(errs...)
}
