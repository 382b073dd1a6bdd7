package corpus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// textEE is the format of OneIE and TextEE: a record for each sentence or window of a
// document, with triggers that index its tokens.
var textEE = &Format{
	Name:       "textee",
	Extensions: jsonExtensions,
	Matches:    func(in *Source) bool { return in.has("tokens", "event_mentions") && !in.has("sentences") },
	Read: func(in *Source) error {
		return in.sentences(func(rec record) (string, error) { return rec.id("doc_id") }, func(line int, rec record, j *joiner) error {
			var tokens []string
			var starts []int
			var events []eventMention
			if err := bad(rec.need("tokens", &tokens), rec.take("sentence_starts", &starts), rec.need("event_mentions", &events)); err != nil {
				return err
			}
			return in.addEventMentions(line, j, tokens, starts, events)
		})
	},
	write: writeTextEE,
	keeps: keepsIDs | keepsText | keepsWords,
}

type eventMention struct {
	Type    string `json:"event_type"`
	Trigger mention
}

// addEventMentions adds tokens, as sentences that begin at the starts, and their triggers.
func (in *Source) addEventMentions(line int, j *joiner, tokens []string, starts []int, events []eventMention) error {
	var sentences [][]string
	from := 0
	for _, start := range append(starts, len(tokens)) {
		if start < from || start > len(tokens) {
			return badf("the sentences' starts must rise, and lie within the %d tokens", len(tokens))
		}
		sentences, from = append(sentences, tokens[from:start]), start
	}
	spans := j.sentences(sentences)
	for _, e := range events {
		if err := in.addMention(line, j, tokens, spans, e.Trigger, e.Type); err != nil {
			return err
		}
	}
	return nil
}

func writeTextEE(w *Writer, d core.Document) error {
	if d.ID == w.lastID { // a reader would join the two
		d.ID += "_"
		w.lose(1, "repeated ids, which got an underscore")
	}
	w.lastID = d.ID
	rest := d.Triggers
	for n, s := range segment.Sentences(d) {
		window, tokens, events := fmt.Sprintf("%s_%d", d.ID, n), wordsOf(s), []any{}
		for ; len(rest) > 0 && rest[0].Start < s.Tokens[len(s.Tokens)-1].End; rest = rest[1:] {
			first, starts := slices.BinarySearchFunc(s.Tokens, rest[0].Start, func(t core.Token, at int) int { return t.Start - at })
			last, ends := slices.BinarySearchFunc(s.Tokens, rest[0].End, func(t core.Token, at int) int { return t.End - at })
			if !starts || !ends {
				w.lose(1, offWords)
				continue
			}
			events = append(events, map[string]any{
				"id": fmt.Sprintf("%s-E%d", window, len(events)), "event_type": rest[0].Type, "arguments": []any{},
				"trigger": map[string]any{"start": first, "end": last + 1, "text": strings.Join(tokens[first:last+1], " ")},
			})
		}
		err := w.encoder().Encode(map[string]any{
			"doc_id": d.ID, "wnd_id": window, "text": strings.Join(tokens, " "), "tokens": tokens, "event_mentions": events, "entity_mentions": []any{},
		})
		if err != nil {
			return err
		}
	}
	w.lose(len(rest), offWords)
	return nil
}

const offWords = "triggers that do not start and end with words of one sentence"
