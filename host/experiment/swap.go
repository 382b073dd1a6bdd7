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

// A site is a gold trigger that is whole words of one sentence, and overlaps no other.
type site struct {
	core.Trigger
	document    int
	sentence    []core.Token
	first, last int // its words
	order       string
}

func sitesOf(docs []core.Document) (sites []site) {
	for n, d := range docs {
		sentences, reached, own := segment.Sentences(d), 0, digest(d.Text)
		for i, t := range d.Triggers {
			alone := t.Start >= reached && (i+1 == len(d.Triggers) || d.Triggers[i+1].Start >= t.End)
			reached = max(reached, t.End)
			s := sort.Search(len(sentences), func(s int) bool { return sentences[s].Tokens[0].Start > t.Start }) - 1
			if !alone || s < 0 {
				continue
			}
			tokens := sentences[s].Tokens
			first, starts := slices.BinarySearchFunc(tokens, t.Start, func(w core.Token, at int) int { return w.Start - at })
			last, ends := slices.BinarySearchFunc(tokens, t.End, func(w core.Token, at int) int { return w.End - at })
			if starts && ends {
				sites = append(sites, site{t, n, tokens, first, last, digest(own, t.Start)})
			}
		}
	}
	return sites
}

// trades pairs each site with one that has another type, other words and another
// sentence, in an order that looks random. Those of the commonest type may be left over.
func trades(sites []site) (pairs [][2]site) {
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.order, b.order) })
	const reach = 8 // how far back a partner is looked for, among those of each type
	var types []string
	waiting := map[string][]site{}
next:
	for _, s := range sites {
		for _, name := range types {
			queue := waiting[name]
			for i := len(queue) - 1; name != s.Type && i >= max(0, len(queue)-reach); i-- {
				if other := queue[i]; !strings.EqualFold(other.Text, s.Text) && &other.sentence[0] != &s.sentence[0] {
					pairs, waiting[name] = append(pairs, [2]site{s, other}), slices.Delete(queue, i, i+1)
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

// graft returns the sentence of home with the guest's words in place of its own, and their span.
func graft(home, guest site) (d core.Document, span core.Span) {
	tokens := slices.Concat(home.sentence[:home.first], guest.sentence[guest.first:guest.last+1], home.sentence[home.last+1:])
	texts, words, at := make([]string, len(tokens)), make([]core.Span, len(tokens)), 0
	for i, t := range tokens {
		texts[i], words[i] = t.Text, core.Span{Start: at, End: at + t.End - t.Start}
		at = words[i].End + 1
	}
	span = core.Span{Start: words[home.first].Start, End: words[home.first+guest.last-guest.first].End}
	return core.Document{Text: strings.Join(texts, " "), Words: [][]core.Span{words}}, span
}

// swap has the gold triggers trade sentences in pairs, and counts the outcomes by the
// document of each new sentence.
func swap(ctx context.Context, model *host.Model, gold []core.Document) ([]Swaps, error) {
	var moves [][2]site // a home and its guest
	for _, pair := range trades(sitesOf(gold)) {
		moves = append(moves, pair, [2]site{pair[1], pair[0]})
	}
	counts := make([]Swaps, len(gold))
	for some := range slices.Chunk(moves, 1024) {
		docs, spans := make([]core.Document, len(some)), make([]core.Span, len(some))
		for i, move := range some {
			docs[i], spans[i] = graft(move[0], move[1])
		}
		tagged, err := model.Tag(ctx, docs...)
		if err != nil {
			return nil, err
		}
		for i, move := range some {
			found, c := tagged[i].Triggers, &counts[move[0].document]
			switch at := slices.IndexFunc(found, func(t core.Trigger) bool { return t.Start < spans[i].End && t.End > spans[i].Start }); {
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
