package segment

import (
	"fmt"

	"github.com/evoke-nlp/evoke/core"
)

// FewDocuments is the number of documents below which [Units] cuts a corpus up.
const FewDocuments = 10

// Units returns the parts of a corpus that can be treated as independent. They are
// its documents or, if it has too few, blocks of consecutive sentences: about fifty
// blocks, of at most fifty sentences. No trigger is cut or lost.
func Units(docs []core.Document) []core.Document {
	if len(docs) >= FewDocuments {
		return docs
	}
	split, total := make([][]core.Sentence, len(docs)), 0
	for i, d := range docs {
		split[i] = Sentences(d)
		total += len(split[i])
	}
	size := min(max(total/50, 1), 50)
	var units []core.Document
	for i, d := range docs {
		units = append(units, blocks(d, split[i], size)...)
	}
	return units
}

// blocks cuts a document after every size sentences, or later if a trigger is in the way.
func blocks(d core.Document, sentences []core.Sentence, size int) []core.Document {
	d.Triggers = append([]core.Trigger(nil), d.Triggers...)
	d.Tidy()
	text, triggers := []rune(d.Text), d.Triggers
	var units []core.Document
	var unit core.Document
	start, reach := 0, 0
	for i, s := range sentences {
		end := len(text)
		if i+1 < len(sentences) {
			end = sentences[i+1].Tokens[0].Start
		}
		spans := make([]core.Span, len(s.Tokens))
		for j, t := range s.Tokens {
			spans[j] = core.Span{Start: t.Start - start, End: t.End - start}
		}
		unit.Words = append(unit.Words, spans)
		for ; len(triggers) > 0 && triggers[0].Start < end; triggers = triggers[1:] {
			t := triggers[0]
			reach = max(reach, t.End)
			t.Start, t.End = t.Start-start, t.End-start
			unit.Triggers = append(unit.Triggers, t)
		}
		if i+1 == len(sentences) || len(unit.Words) >= size && reach <= end {
			unit.ID, unit.Text = fmt.Sprintf("%s#%d", d.ID, len(units)+1), string(text[start:end])
			units, unit, start = append(units, unit), core.Document{}, end
		}
	}
	return units
}
