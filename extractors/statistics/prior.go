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
	// doubt is how many words the estimate of the broader groups is worth.
	doubt float64
	sums  map[string][]float32
}

// wordDoubt is how many of a word's own occurrences the estimate of its groups is worth.
const wordDoubt = 2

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
		counts: c, all: make([]float64, c.Types), base: make([]float64, c.Types),
		groupings: []grouping{{ending, 5, map[string][]float32{}}, {stem, 2, map[string][]float32{}}},
	}
	for id, word := range c.Words {
		n := float64(c.ByType[id].total())
		for _, t := range c.ByType[id] {
			p.all[t[0]] += float64(t[1]) / n
			p.base[t[0]] += float64(t[1])
			for _, g := range p.groupings {
				key := g.key(word)
				if g.sums[key] == nil {
					g.sums[key] = make([]float32, c.Types)
				}
				g.sums[key][t[0]] += float32(float64(t[1]) / n)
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
	estimate, evidence := make([]float64, K), make([]float64, K)
	smooth := func(doubt float64) {
		floats.AddScaledTo(estimate, evidence, doubt, estimate)
		floats.Scale(1/floats.Sum(estimate), estimate)
	}
	for i, word := range words.text {
		shares := words.shares[i*K : (i+1)*K]
		copy(estimate, p.all)
		for _, g := range p.groupings {
			p.ofGroup(g.sums[g.key(word)], words.ids[i], shares, evidence)
			smooth(g.doubt)
		}
		for k, share := range shares {
			evidence[k] = float64(share * words.totals[i])
		}
		smooth(wordDoubt)
		for k, chance := range estimate {
			score := float32(weight * (math.Log(chance) - discount*p.base[k]))
			if scores = append(scores, score); k != core.Outside.Type() {
				scores = append(scores, score)
			}
		}
	}
	return scores
}

// ofGroup writes the sums of a word's group. The word's own part of them is replaced by
// shares, which in training leave out its document.
func (p *prior) ofGroup(sums []float32, id int, shares []float32, into []float64) {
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
