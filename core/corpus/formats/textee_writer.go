package formats

import (
	"fmt"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A textEEWindow is the record of one sentence, as it is gathered.
type textEEWindow struct {
	out      *Output
	id       string
	sentence core.Sentence
	events   []any
	entities []any
	entityOf map[core.Span]string
}

const offWords = " that do not start and end with words of one sentence"

func writeTextEE(out *Output, d core.Document) error {
	id := out.unusedID(d.ID)
	rest := d.Triggers
	for n, s := range sentencesToWrite(d) {
		w := &textEEWindow{out, fmt.Sprintf("%s_%d", id, n), s, []any{}, []any{}, map[core.Span]string{}}
		for ; len(rest) > 0 && rest[0].Start < s.Tokens[len(s.Tokens)-1].End; rest = rest[1:] {
			w.add(rest[0])
		}
		line := out.object()
		line.field("doc_id", id)
		line.field("wnd_id", w.id)
		line.field("text", strings.Join(wordsOf(s), " "))
		line.field("tokens", wordsOf(s))
		if !d.Unlabelled {
			line.field("event_mentions", w.events)
			line.field("entity_mentions", w.entities)
		}
		line.endLine()
	}
	out.Lose(len(rest), "triggers"+offWords)
	return nil
}

// mention returns a span's tokens and text, or nil unless it is whole words of the sentence.
func (w *textEEWindow) mention(span core.Span) map[string]any {
	tokens := w.sentence.Tokens
	start, end := w.sentence.Touched(span)
	if start == end || tokens[start].Start != span.Start || tokens[end-1].End != span.End {
		return nil
	}
	text := strings.Join(wordsOf(core.Sentence{Tokens: tokens[start:end]}), " ")
	return map[string]any{"start": start, "end": end, "text": text}
}

func (w *textEEWindow) add(t core.Trigger) {
	trigger := w.mention(core.Span{Start: t.Start, End: t.End})
	if trigger == nil {
		w.out.Lose(1, "triggers"+offWords)
		w.out.Lose(len(t.Arguments), "the arguments of such triggers")
		return
	}
	arguments := []any{}
	for _, a := range t.Arguments {
		span := core.Span{Start: a.Start, End: a.End}
		argument := w.mention(span)
		if argument == nil {
			w.out.Lose(1, "arguments that are not whole words of their trigger's sentence")
			continue
		}
		argument["role"] = a.Role
		argument["entity_id"] = w.entity(span)
		arguments = append(arguments, argument)
	}
	w.events = append(w.events, map[string]any{
		"id":         fmt.Sprintf("%s-E%d", w.id, len(w.events)),
		"event_type": t.Type,
		"trigger":    trigger,
		"arguments":  arguments,
	})
}

// entity returns the id of a span's entity mention, which it adds if it is new.
func (w *textEEWindow) entity(span core.Span) string {
	if w.entityOf[span] == "" {
		w.entityOf[span] = fmt.Sprintf("%s-T%d", w.id, len(w.entities))
		entity := w.mention(span)
		entity["id"] = w.entityOf[span]
		entity["entity_type"] = untypedEntity
		w.entities = append(w.entities, entity)
	}
	return w.entityOf[span]
}
