package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// jsonLines is Evoke's own format: a document a line.
var jsonLines = &format{
	name:       "jsonl",
	extensions: []string{".json", ".jsonl", ".ndjson"},
	matches: func(in *source) bool {
		first := in.peek(1)
		return len(first) == 1 && strings.HasPrefix(strings.ReplaceAll(first[0], " ", ""), `{"`)
	},
	read: func(r *reading, in *source) error { return readRecords(r, in, jsonDocument) },
}

type jsonTrigger struct {
	Start, End *int
	Text       *string
	Type       string
	Score      float64
}

func jsonDocument(rec record) (doc core.Document, err error) {
	var triggers []jsonTrigger
	words := rec[wordsKey]
	delete(rec, wordsKey)
	for key := range rec {
		if key != "triggers" && rec["triggers"] == nil && strings.EqualFold(key, "triggers") {
			return doc, fmt.Errorf(`write %q as "triggers", in lower case`, key)
		}
	}
	if err := errors.Join(rec.need("text", &doc.Text), rec.take("triggers", &triggers)); err != nil {
		return doc, err
	}
	if len(rec) > 0 {
		doc.Extra = rec
	}
	text := []rune(doc.Text)
	for i, t := range triggers {
		if err := t.check(text); err != nil {
			return doc, fmt.Errorf("trigger %d: %w", i+1, err)
		}
		doc.Triggers = append(doc.Triggers, core.Trigger{Start: *t.Start, End: *t.End, Type: t.Type, Score: t.Score})
	}
	doc.Words, err = parseWords(words, len(text))
	return doc, err
}

func (t jsonTrigger) check(text []rune) error {
	const fix = "offsets count Unicode code points from 0, and the end is excluded"
	switch {
	case t.Start == nil || t.End == nil || strings.TrimSpace(t.Type) == "":
		return errors.New(`it needs "start", "end" and "type"`)
	case *t.Start < 0 || *t.Start >= *t.End || *t.End > len(text) || strings.TrimSpace(string(text[*t.Start:*t.End])) == "":
		return fmt.Errorf("%d to %d selects no word in a text of %d characters; %s", *t.Start, *t.End, len(text), fix)
	case t.Text != nil && strings.TrimSpace(*t.Text) != strings.TrimSpace(string(text[*t.Start:*t.End])):
		return fmt.Errorf("%d to %d selects %.60q, not %.60q; %s", *t.Start, *t.End, string(text[*t.Start:*t.End]), *t.Text, fix)
	}
	return nil
}

// WriteJSONL writes a document as one line of Evoke's own format, in a single Write.
func WriteJSONL(w io.Writer, d core.Document) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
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
	field(',', "triggers", append([]core.Trigger{}, d.Triggers...))
	if d.Words != nil {
		line.Write(appendWords([]byte(`,"`+wordsKey+`":`), d.Words))
	}
	for _, key := range slices.Sorted(maps.Keys(d.Extra)) {
		field(',', key, d.Extra[key])
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	line.WriteString("}\n")
	_, err := line.WriteTo(w)
	return err
}
