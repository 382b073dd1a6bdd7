package score

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"unicode"

	"github.com/evoke-nlp/evoke/core"
)

// Align returns a copy of each gold document with the predicted triggers that fall in
// it. The predictions may be over another spacing of the text, as in a column file, and
// be cut into other documents. If they do not have the gold's whole text in order, the
// documents are paired by id, and a gold one without a partner has no predictions.
// Types are spelt as the gold spells them, by [MatchTypes].
func Align(ctx context.Context, gold, predicted []core.Document) ([]core.Document, error) {
	predicted = MatchTypes(ctx, gold, predicted)
	aligned := slices.Clone(gold)
	for i := range aligned {
		aligned[i].Triggers = nil
	}
	goldAt, predictedOf := map[string][]int{}, map[string][]core.Document{}
	for i, d := range gold {
		goldAt[d.ID] = append(goldAt[d.ID], i)
	}
	for _, d := range predicted {
		predictedOf[d.ID] = append(predictedOf[d.ID], d)
	}
	whole := transfer(aligned, predicted)
	if whole == nil {
		return aligned, nil
	}
	for _, d := range predicted {
		if goldAt[d.ID] == nil {
			return nil, fmt.Errorf("no gold document has the id %.100q, "+
				"and the two texts are not the same in order either: %w", d.ID, whole)
		}
	}
	var missing []string
	for i, d := range gold {
		switch places := goldAt[d.ID]; {
		case predictedOf[d.ID] == nil:
			missing = append(missing, d.ID)
		case len(places) > 1:
			return nil, fmt.Errorf("several gold documents have the id %.100q, "+
				"and the two texts are not the same in order: %w", d.ID, whole)
		default:
			if err := transfer(aligned[i:i+1], predictedOf[d.ID]); err != nil {
				return nil, fmt.Errorf("document %.100q: %w", d.ID, err)
			}
		}
	}
	if len(missing) > 0 {
		core.Say(ctx, "%d of the %d gold documents, such as %q, are not among the predictions; "+
			"their triggers count as missed", len(missing), len(gold), missing[0])
	}
	return aligned, nil
}

// An ink is the visible characters of some documents, one after another.
type ink struct {
	characters []rune
	offsets    []int32 // of each in its document
	starts     []int   // of each document, and then the end
}

// inkOf leaves out white space and, with onlyWords, all that is in none of a document's own Words.
func inkOf(docs []core.Document, onlyWords bool) *ink {
	k := &ink{starts: []int{0}}
	for _, d := range docs {
		text, spans := []rune(d.Text), slices.Concat(d.Words...)
		if !onlyWords || d.Words == nil {
			spans = []core.Span{{End: len(text)}}
		}
		for _, s := range spans {
			for at := s.Start; at < s.End; at++ {
				if r := text[at]; !unicode.IsSpace(r) && !unicode.In(r, unicode.Cc, unicode.Cf) {
					k.characters = append(k.characters, r)
					k.offsets = append(k.offsets, int32(at))
				}
			}
		}
		k.starts = append(k.starts, len(k.characters))
	}
	return k
}

// before returns how many characters come before an offset in a document.
func (k *ink) before(document, offset int) int {
	n, _ := slices.BinarySearch(k.offsets[k.starts[document]:k.starts[document+1]], int32(offset))
	return k.starts[document] + n
}

func (k *ink) document(character int) int {
	return sort.SearchInts(k.starts, character+1) - 1
}

// transfer adds the triggers of from to the documents of to, which must have the same ink.
func transfer(to, from []core.Document) error {
	if slices.EqualFunc(to, from, func(a, b core.Document) bool { return a.Text == b.Text }) {
		for i := range to {
			to[i].Triggers = from[i].Triggers
		}
		return nil
	}
	ours, theirs := inkOf(to, false), inkOf(from, false)
	if !slices.Equal(ours.characters, theirs.characters) { // one may have markup between its words
		ours, theirs = inkOf(to, true), inkOf(from, true)
		if !slices.Equal(ours.characters, theirs.characters) {
			return difference(ours, theirs, to, from)
		}
	}
	for i, d := range from {
		for _, t := range d.Triggers {
			if len(ours.characters) == 0 {
				return fmt.Errorf("the predicted trigger %.60q is in a text with no words", t.Text)
			}
			home := ours.document(min(theirs.before(i, t.Start), len(ours.characters)-1))
			lowest, highest := ours.starts[home], ours.starts[home+1]-1
			t = t.Moved(func(s core.Span) core.Span {
				first := min(max(theirs.before(i, s.Start), lowest), highest)
				last := min(max(theirs.before(i, s.End)-1, first), highest)
				return core.Span{Start: int(ours.offsets[first]), End: int(ours.offsets[last]) + 1}
			})
			to[home].Triggers = append(to[home].Triggers, t)
		}
	}
	for i := range to {
		to[i].Tidy()
	}
	return nil
}

func difference(ours, theirs *ink, gold, predicted []core.Document) error {
	at := 0
	for at < min(len(ours.characters), len(theirs.characters)) && ours.characters[at] == theirs.characters[at] {
		at++
	}
	excerpt := func(k *ink, docs []core.Document) string {
		if at == len(k.characters) {
			return "ends"
		}
		d := docs[k.document(at)]
		return fmt.Sprintf("has %.40q in %.100q", string([]rune(d.Text)[max(0, k.offsets[at]-10):]), d.ID)
	}
	return fmt.Errorf("the gold text %s where the predictions' %s; "+
		"predictions must be over the gold's own text", excerpt(ours, gold), excerpt(theirs, predicted))
}
