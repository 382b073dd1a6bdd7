package formats

import (
	"cmp"
	"encoding/json"
	"sync"

	"github.com/tidwall/gjson"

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
	keeps: keepsIDs | keepsText | keepsWords | keepsArguments,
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

// addEventMentions adds a record's field of events. An argument has offsets, or names an entity that has.
func (in *Source) addEventMentions(rec scan.Record, key string, j *joiner, p passage) error {
	if unlabelled, err := in.lacksLabels(rec, key); unlabelled {
		j.unlabelled = true
		return err
	}
	var events []struct {
		Type      string `json:"event_type"`
		Trigger   mention
		Arguments []struct {
			mention
			Role   string
			Entity json.RawMessage `json:"entity_id"`
		}
	}
	if err := rec.Take(key, &events); err != nil {
		return err
	}
	entities := sync.OnceValue(func() map[string]mention { return entitiesOf(rec) })
	for _, event := range events {
		e := tokenEvent{mention: event.Trigger, eventType: event.Type}
		for _, a := range event.Arguments {
			if a.Start == nil {
				a.mention = entities()[gjson.ParseBytes(a.Entity).String()]
			}
			e.arguments = append(e.arguments, tokenArgument{a.mention, a.Role})
		}
		if err := in.addEvent(rec.Line, j, p, e); err != nil {
			return err
		}
	}
	return nil
}

// entitiesOf returns a record's entity mentions by their ids.
func entitiesOf(rec scan.Record) map[string]mention {
	entities := map[string]mention{}
	for _, e := range rec.Fields["entity_mentions"].Array() {
		start, wholeStart := wholeNumber(e.Get("start"))
		end, wholeEnd := wholeNumber(e.Get("end"))
		if wholeStart && wholeEnd {
			entities[e.Get("id").String()] = mention{&start, &end, e.Get("text").Str}
		}
	}
	return entities
}
