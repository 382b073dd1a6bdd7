package formats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// textEE is the format of OneIE and TextEE: a record for each sentence or window of a
// document, with triggers that index its tokens.
var textEE = &Format{
	Name:       "textee",
	Extensions: recordExtensions,
	Matches: func(in *Source) bool {
		hasMarks := in.hasTokenized("tokens", "event_mentions") || in.hasTokenized("tokens", "doc_id", "wnd_id")
		return hasMarks && !in.hasTokenized("sentences")
	},
	Read: func(in *Source) error {
		return in.sentences(sentenceFormat{documentKeys: []string{"doc_id"}, add: in.addTextEE})
	},
	write: writeTextEE,
	keeps: keepsIDs | keepsText | keepsWords,
}

func (in *Source) addTextEE(rec scan.Record, j *joiner) error {
	var tokens []string
	var starts []int
	if err := cmp.Or(rec.Need("tokens", &tokens), rec.Take("sentence_starts", &starts)); err != nil {
		return err
	}
	sentences, err := cutAt(rec, tokens, starts)
	if err != nil {
		return err
	}
	return in.addEventMentions(rec, "event_mentions", j, j.sentencesOf(rec, sentences...))
}

// cutAt cuts tokens into the sentences that begin at the starts.
func cutAt(rec scan.Record, tokens []string, starts []int) (sentences [][]string, err error) {
	from := 0
	for _, start := range append(starts, len(tokens)) {
		if start < from || start > len(tokens) {
			return nil, rec.Faultf("the sentences' starts must rise, and lie within the %d tokens", len(tokens))
		}
		if start > from {
			sentences = append(sentences, tokens[from:start])
		}
		from = start
	}
	return sentences, nil
}

// addEventMentions adds the triggers of a record's field of events.
func (in *Source) addEventMentions(rec scan.Record, key string, j *joiner, p passage) error {
	if unlabelled, err := in.lacksLabels(rec, key); unlabelled {
		j.unlabelled = true
		return err
	}
	var events []struct {
		Type      string `json:"event_type"`
		Trigger   mention
		Arguments []json.RawMessage
	}
	if err := rec.Take(key, &events); err != nil {
		return err
	}
	for _, e := range events {
		if err := in.addMention(rec.Line, j, p, e.Trigger, e.Type); err != nil {
			return err
		}
		j.arguments += len(e.Arguments)
	}
	return nil
}

func writeTextEE(out *Output, d core.Document) error {
	const offWords = "triggers that do not start and end with words of one sentence"
	id := out.unusedID(d.ID)
	rest := d.Triggers
	byStart := func(t core.Token, at int) int { return t.Start - at }
	byEnd := func(t core.Token, at int) int { return t.End - at }
	for n, s := range sentencesToWrite(d) {
		window := fmt.Sprintf("%s_%d", id, n)
		tokens := wordsOf(s)
		events := []any{}
		for ; len(rest) > 0 && rest[0].Start < s.Tokens[len(s.Tokens)-1].End; rest = rest[1:] {
			first, starts := slices.BinarySearchFunc(s.Tokens, rest[0].Start, byStart)
			last, ends := slices.BinarySearchFunc(s.Tokens, rest[0].End, byEnd)
			if !starts || !ends {
				out.Lose(1, offWords)
				continue
			}
			text := strings.Join(tokens[first:last+1], " ")
			events = append(events, map[string]any{
				"id":         fmt.Sprintf("%s-E%d", window, len(events)),
				"event_type": rest[0].Type,
				"trigger":    map[string]any{"start": first, "end": last + 1, "text": text},
				"arguments":  []any{},
			})
		}
		line := out.object()
		line.field("doc_id", id)
		line.field("wnd_id", window)
		line.field("text", strings.Join(tokens, " "))
		line.field("tokens", tokens)
		if !d.Unlabelled {
			line.field("event_mentions", events)
			line.field("entity_mentions", []any{})
		}
		line.endLine()
	}
	out.Lose(len(rest), offWords)
	return nil
}
