package experiment

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// Swaps counts what became of triggers that were put in the place of one of another type.
type Swaps struct {
	Kept     int `json:"kept,omitempty"`     // predicted with its own type
	Followed int `json:"followed,omitempty"` // with the type of the trigger that it replaced
	Changed  int `json:"changed,omitempty"`  // with a third type
	Lost     int `json:"lost,omitempty"`     // not predicted
}

// A mention is a gold trigger that is whole words of one sentence, and overlaps no other.
type mention struct {
	core.Trigger
	document    int
	sentence    []core.Token
	first, last int // its words
	order       string
}

func mentionsOf(docs []core.Document) (mentions []mention) {
	for n, d := range docs {
		sentences := segment.Sentences(d)
		own := digest(d.Text)
		reached := 0
		for i, t := range d.Triggers {
			alone := t.Start >= reached && (i+1 == len(d.Triggers) || d.Triggers[i+1].Start >= t.End)
			reached = max(reached, t.End)
			s := sort.Search(len(sentences), func(s int) bool { return sentences[s].Tokens[0].Start > t.Start }) - 1
			if !alone || s < 0 {
				continue
			}
			tokens := sentences[s].Tokens
			first, starts := slices.BinarySearchFunc(tokens, t.Start, compareStart)
			last, ends := slices.BinarySearchFunc(tokens, t.End, compareEnd)
			if starts && ends {
				mentions = append(mentions, mention{t, n, tokens, first, last, digest(own, t.Start)})
			}
		}
	}
	return mentions
}

func compareStart(w core.Token, at int) int { return w.Start - at }
func compareEnd(w core.Token, at int) int   { return w.End - at }

// swapPairs pairs each mention with one that has another type, other words and another
// sentence, in an order that looks random. Those of the commonest type may be left over.
func swapPairs(mentions []mention) (pairs [][2]mention) {
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.order, b.order) })
	const reach = 8 // how far back a partner is looked for, among those of each type
	var types []string
	waiting := map[string][]mention{}
next:
	for _, s := range mentions {
		for _, name := range types {
			queue := waiting[name]
			for i := len(queue) - 1; name != s.Type && i >= max(0, len(queue)-reach); i-- {
				other := queue[i]
				if !strings.EqualFold(other.Text, s.Text) && &other.sentence[0] != &s.sentence[0] {
					pairs = append(pairs, [2]mention{s, other})
					waiting[name] = slices.Delete(queue, i, i+1)
					continue next
				}
			}
		}
		if !slices.Contains(types, s.Type) {
			types = append(types, s.Type)
		}
		waiting[s.Type] = append(waiting[s.Type], s)
	}
	return pairs
}

// substitute returns the target's sentence with the source's words in place of the target's, and their span.
func substitute(target, source mention) (d core.Document, span core.Span) {
	tokens := slices.Concat(
		target.sentence[:target.first], source.sentence[source.first:source.last+1], target.sentence[target.last+1:])
	texts := make([]string, len(tokens))
	words := make([]core.Span, len(tokens))
	at := 0
	for i, t := range tokens {
		texts[i], words[i] = t.Text, core.Span{Start: at, End: at + t.End - t.Start}
		at = words[i].End + 1
	}
	span = core.Span{Start: words[target.first].Start, End: words[target.first+source.last-source.first].End}
	return core.Document{Text: strings.Join(texts, " "), Words: [][]core.Span{words}}, span
}

// swap has the gold triggers trade sentences in pairs, and counts the outcomes by the
// document of each new sentence.
func swap(ctx context.Context, model *host.Model, gold []core.Document) ([]Swaps, error) {
	var moves [][2]mention // a target and its source
	for _, pair := range swapPairs(mentionsOf(gold)) {
		moves = append(moves, pair, [2]mention{pair[1], pair[0]})
	}
	counts := make([]Swaps, len(gold))
	for some := range slices.Chunk(moves, 1024) {
		docs, spans := make([]core.Document, len(some)), make([]core.Span, len(some))
		for i, move := range some {
			docs[i], spans[i] = substitute(move[0], move[1])
		}
		tagged, err := model.Tag(ctx, docs...)
		if err != nil {
			return nil, err
		}
		for i, move := range some {
			found, c := tagged[i].Triggers, &counts[move[0].document]
			touches := func(t core.Trigger) bool { return t.Start < spans[i].End && t.End > spans[i].Start }
			switch at := slices.IndexFunc(found, touches); {
			case at < 0:
				c.Lost++
			case found[at].Type == move[1].Type:
				c.Kept++
			case found[at].Type == move[0].Type:
				c.Followed++
			default:
				c.Changed++
			}
		}
	}
	return counts, nil
}
