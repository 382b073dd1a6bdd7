package formats

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// maven has a document a record, with offsets by sentence. Its test set has candidates in
// place of events. What is written is a submission: a type's number for each candidate.
var maven = &Format{
	Name:       "maven",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.mavenDocument, "id") },
	Matches: func(in *Source) bool {
		return in.anyRecord(func(rec scan.Record) bool { return rec.Fields["content"].Get("0.tokens").IsArray() })
	},
	write: writeMAVEN,
	keeps: ^0, // a submission is meant to hold nothing else
}

// candidatesKey is the field that gives a test document's candidates by offsets into its text.
const candidatesKey = "candidate_offsets"

type mavenMention struct {
	ID       json.RawMessage
	Word     string `json:"trigger_word"`
	Sentence int    `json:"sent_id"`
	Offset   []int
}

type mavenEvent struct {
	Type    string
	TypeID  int `json:"type_id"`
	Mention []mavenMention
}

type mavenCandidate struct {
	ID    json.RawMessage `json:"id"`
	Start int             `json:"start"`
	End   int             `json:"end"`
}

func (in *Source) mavenDocument(rec scan.Record) (core.Document, error) {
	var content []struct{ Tokens []string }
	var events []mavenEvent
	var candidates []mavenMention
	isTest := rec.Has("candidates") && !rec.Has("events")
	if isTest && in.options.Labelled {
		return core.Document{}, rec.Faultf("this is MAVEN's test set, which is unlabelled; score on its validation set")
	}
	err := errors.Join(rec.Need("content", &content), rec.Take("candidates", &candidates))
	if err != nil {
		return core.Document{}, err
	}
	var j joiner
	if j.unlabelled, err = in.lacksLabels(rec, "events"); err != nil {
		return core.Document{}, err
	}
	if err := rec.Take("events", &events); err != nil {
		return core.Document{}, err
	}
	sentences := make([]passage, len(content))
	for i, s := range content {
		sentences[i] = j.sentences(s.Tokens)
	}
	for _, event := range events {
		for _, m := range event.Mention {
			if !m.isWithin(sentences) {
				return core.Document{}, m.fault(rec)
			}
			e := tokenEvent{mention: mention{&m.Offset[0], &m.Offset[1], m.Word}, eventType: event.Type}
			if err := in.addEvent(rec.Line, &j, sentences[m.Sentence], e); err != nil {
				return core.Document{}, err
			}
		}
	}
	d := j.document("")
	if isTest {
		err = keepCandidates(rec, candidates, sentences)
	}
	return d, err
}

func (m mavenMention) isWithin(sentences []passage) bool {
	return len(m.Offset) == 2 && m.Sentence >= 0 && m.Sentence < len(sentences)
}

func (m mavenMention) fault(rec scan.Record) error {
	return rec.Faultf(`the mention %.60q needs the "sent_id" of a sentence, and an "offset" of [start, end] in it`,
		m.Word)
}

func keepCandidates(rec scan.Record, candidates []mavenMention, sentences []passage) error {
	placed := make([]mavenCandidate, len(candidates))
	for i, m := range candidates {
		if !m.isWithin(sentences) {
			return m.fault(rec)
		}
		spans := sentences[m.Sentence].spans
		if m.Offset[0] < 0 || m.Offset[0] >= m.Offset[1] || m.Offset[1] > len(spans) {
			return m.fault(rec)
		}
		placed[i] = mavenCandidate{m.ID, spans[m.Offset[0]].Start, spans[m.Offset[1]-1].End}
	}
	data, err := json.Marshal(placed)
	rec.Fields[candidatesKey] = gjson.ParseBytes(data)
	return err
}

// ReadTypeIDs reads the numbers of event types from a file of MAVEN's labelled documents,
// or from one JSON object such as {"Attack": 3}.
func ReadTypeIDs(path string) (map[string]int, error) {
	file, err := scan.Open(path, "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ids := map[string]int{}
	err = file.Records(func(rec scan.Record) error {
		if !rec.Has("content") {
			for name, value := range rec.Fields {
				if id, whole := wholeNumber(value); whole {
					ids[name] = id
				}
			}
			return nil
		}
		var events []mavenEvent
		err := rec.Take("events", &events)
		for _, event := range events {
			ids[event.Type] = event.TypeID
		}
		return err
	})
	if err == nil && len(ids) == 0 {
		err = file.Faultf(0, `this numbers no types; give MAVEN's train.jsonl, or an object such as {"Attack": 3}`)
	}
	return ids, err
}

func writeMAVEN(out *Output, d core.Document) error {
	var candidates []mavenCandidate
	if json.Unmarshal(d.Extra[candidatesKey], &candidates) != nil {
		return fmt.Errorf("document %.60q has no candidates; a MAVEN submission is made from MAVEN's test.jsonl", d.ID)
	}
	if d.Unlabelled {
		return fmt.Errorf("document %.60q is unlabelled; make a MAVEN submission with evoke predict", d.ID)
	}
	typeAt := map[core.Span]string{}
	for _, t := range d.Triggers {
		typeAt[core.Span{Start: t.Start, End: t.End}] = t.Type
	}
	type prediction struct {
		ID     json.RawMessage `json:"id"`
		TypeID int             `json:"type_id"`
	}
	predictions := make([]prediction, len(candidates))
	submitted := 0
	for i, c := range candidates {
		predictions[i].ID = c.ID
		name, isTrigger := typeAt[core.Span{Start: c.Start, End: c.End}]
		if !isTrigger {
			continue
		}
		if out.TypeIDs[name] == 0 {
			return fmt.Errorf("a MAVEN submission gives types as numbers, and %.60q has none; with --type-ids, "+
				`name MAVEN's train.jsonl or a file such as {"Attack": 3}`, name)
		}
		predictions[i].TypeID = out.TypeIDs[name]
		submitted++
	}
	out.Lose(len(d.Triggers)-submitted, "triggers that are no candidate")
	line := out.object()
	line.field("id", d.ID)
	line.field("predictions", predictions)
	line.endLine()
	return nil
}
