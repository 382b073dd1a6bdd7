package statistics

import (
	"math"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/evoke-nlp/evoke/core"
)

// A prior gives the probability of each type for a word, whatever its context. The word's
// counts are smoothed toward those of the words with its stem, those toward the words with
// its ending, and those toward all words. In each group a distinct word counts once, since
// an unseen word is more like a rare one than like "the".
type prior struct {
	counts    *counts
	all       []float64
	groupings []grouping // the broadest first
	// base is the logarithm of each type's share of the running words.
	base []float64
}

// A grouping sorts words into groups, and holds for each the sum of its words' shares of each type.
type grouping struct {
	key func(word string) string
	// pseudoCount is the weight, in words, of the broader groups' estimate in this one's.
	pseudoCount float64
	sums        map[string][]float32
}

// wordPseudoCount is the weight, in occurrences, of the groups' estimate in a word's own.
const wordPseudoCount = 2

// stem is a word's first five characters. That serves as well as an English stemmer, and needs no language.
func stem(word string) string {
	end := 0
	for range 5 {
		_, size := utf8.DecodeRuneInString(word[end:])
		end += size
	}
	return word[:end]
}

// ending is a word's last three characters.
func ending(word string) string {
	start := len(word)
	for range 3 {
		_, size := utf8.DecodeLastRuneInString(word[:start])
		start -= size
	}
	return word[start:]
}

func newPrior(c *counts) *prior {
	p := &prior{
		counts: c,
		all:    make([]float64, c.Types),
		base:   make([]float64, c.Types),
		groupings: []grouping{
			{key: ending, pseudoCount: 5, sums: map[string][]float32{}},
			{key: stem, pseudoCount: 2, sums: map[string][]float32{}},
		},
	}
	for id, word := range c.Words {
		n := float64(c.ByType[id].total())
		for _, pair := range c.ByType[id] {
			eventType := pair[0]
			times := float64(pair[1])
			p.all[eventType] += times / n
			p.base[eventType] += times
			for _, g := range p.groupings {
				key := g.key(word)
				if g.sums[key] == nil {
					g.sums[key] = make([]float32, c.Types)
				}
				g.sums[key][eventType] += float32(times / n)
			}
		}
	}
	toShares(p.all)
	toShares(p.base)
	for k, share := range p.base {
		p.base[k] = math.Log(share)
	}
	return p
}

// toShares scales counts to add up to one. Each gets a half more, so that no type is ruled out.
func toShares(counts []float64) {
	floats.AddConst(0.5, counts)
	floats.Scale(1/floats.Sum(counts), counts)
}

// scores returns weight·(log p(type | word) − discount·log p(type)), [W, labels]. Both labels
// of a type have its score.
func (p *prior) scores(words *batchCounts, weight, discount float64) []float32 {
	K := p.counts.Types
	scores := make([]float32, 0, len(words.text)*(2*K-1))
	estimate := make([]float64, K)
	evidence := make([]float64, K)
	smooth := func(pseudoCount float64) {
		floats.AddScaledTo(estimate, evidence, pseudoCount, estimate)
		floats.Scale(1/floats.Sum(estimate), estimate)
	}
	for i, word := range words.text {
		shares := words.shares[i*K : (i+1)*K]
		copy(estimate, p.all)
		for _, g := range p.groupings {
			p.groupEvidence(g.sums[g.key(word)], words.ids[i], shares, evidence)
			smooth(g.pseudoCount)
		}
		for k, share := range shares {
			evidence[k] = float64(share * words.totals[i])
		}
		smooth(wordPseudoCount)
		for k, probability := range estimate {
			score := float32(weight * (math.Log(probability) - discount*p.base[k]))
			scores = append(scores, score)
			if k != core.Outside.Type() { // B and I
				scores = append(scores, score)
			}
		}
	}
	return scores
}

// groupEvidence writes the sums of a word's group. The word's own part of them is replaced by
// shares, which in training leave out its document.
func (p *prior) groupEvidence(sums []float32, id int, shares []float32, into []float64) {
	clear(into)
	for k, sum := range sums {
		into[k] = float64(sum) + float64(shares[k])
	}
	if id < len(p.counts.Words) {
		own := p.counts.ByType[id]
		for _, t := range own {
			into[t[0]] = max(0, into[t[0]]-float64(t[1])/float64(own.total()))
		}
	}
}
