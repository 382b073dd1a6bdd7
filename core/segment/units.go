package segment

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// FewDocuments is the number of documents below which [Units] cuts a corpus up.
const FewDocuments = 10

// Units returns the parts of a corpus that can be treated as independent. They are
// its documents or, if it has too few, blocks of consecutive sentences: about fifty
// blocks, of at most fifty sentences. No event is cut or lost.
func Units(docs []core.Document) []core.Document {
	if len(docs) >= FewDocuments {
		return docs
	}
	split := make([][]core.Sentence, len(docs))
	total := 0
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

// blocks cuts a document after every size sentences, or later if an event is in the way.
func blocks(d core.Document, sentences []core.Sentence, size int) []core.Document {
	d.Triggers = append([]core.Trigger(nil), d.Triggers...)
	d.Tidy()
	file := cursor{text: d.Text}
	triggers := d.Triggers
	var units []core.Document
	var unit core.Document
	length := utf8.RuneCountInString(d.Text)
	earliest := earliestFrom(triggers, length)
	start, reach := 0, 0
	for i, s := range sentences {
		end := length
		if i+1 < len(sentences) {
			end = sentences[i+1].Tokens[0].Start
		}
		spans := make([]core.Span, len(s.Tokens))
		for j, t := range s.Tokens {
			spans[j] = core.Span{Start: t.Start - start, End: t.End - start}
		}
		unit.Words = append(unit.Words, spans)
		for ; len(triggers) > 0 && triggers[0].Start < end; triggers = triggers[1:] {
			reach = max(reach, triggers[0].Extent().End)
			unit.Triggers = append(unit.Triggers, triggers[0].Shifted(-start))
			earliest = earliest[1:]
		}
		if i+1 == len(sentences) || len(unit.Words) >= size && reach <= end && end <= earliest[0] {
			unit.ID = fmt.Sprintf("%s#%d", d.ID, len(units)+1)
			unit.Text = file.slice(core.Span{Start: start, End: end})
			unit.Layout = d.Layout
			unit.Unlabelled = d.Unlabelled
			units = append(units, unit)
			unit = core.Document{}
			start = end
		}
	}
	return units
}

// earliestFrom returns, for each trigger, the first offset of its event and of all later ones.
// Last comes the text's end.
func earliestFrom(triggers []core.Trigger, length int) []int {
	earliest := append(make([]int, len(triggers)), length)
	for i, t := range slices.Backward(triggers) {
		earliest[i] = min(earliest[i+1], t.Extent().Start)
	}
	return earliest
}
