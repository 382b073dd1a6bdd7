package roles

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everySet returns all the sets of disjoint spans among the words from one on.
func everySet(from, words int) [][]span {
	if from == words {
		return [][]span{nil}
	}
	sets := everySet(from+1, words)
	for end := from + 1; end <= words; end++ {
		for _, rest := range everySet(end, words) {
			sets = append(sets, append([]span{{start: from, end: end}}, rest...))
		}
	}
	return sets
}

func (c chain) weight(set []span) float64 {
	var score float64
	for _, s := range set {
		for word := s.start; word < s.end; word++ {
			score += float64(c.scores[c.index(word, s.partOf(word))])
		}
	}
	return math.Exp(score)
}

func TestAChainEqualsEnumeration(t *testing.T) {
	const threshold = 0.2
	random := rand.New(rand.NewPCG(1, 1))
	found := 0
	for trial := range 60 {
		c := chain{first: 4, stride: 12, words: 1 + trial%6}
		for range c.words * c.stride {
			c.scores = append(c.scores, float32(2*random.NormFloat64()))
		}
		sets := everySet(0, c.words)
		var partition float64
		for _, set := range sets {
			partition += c.weight(set)
		}
		gold := sets[random.IntN(len(sets))]
		marginals := map[span]float64{}
		wantGradient := make([]float64, len(c.scores))
		for _, set := range sets {
			share := c.weight(set) / partition
			for _, s := range set {
				marginals[s] += share
				for word := s.start; word < s.end; word++ {
					wantGradient[c.index(word, s.partOf(word))] += share
					if slices.Equal(set, gold) {
						wantGradient[c.index(word, s.partOf(word))]--
					}
				}
			}
		}

		gradient := make([]float32, len(c.scores))
		if got, want := c.learn(gold, gradient), -math.Log(c.weight(gold)/partition); math.Abs(got-want) > 1e-6 {
			t.Errorf("the loss is %v, not %v", got, want)
		}
		isNear := func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }
		if !slices.EqualFunc(gradient, wantGradient, isNear) {
			t.Errorf("the gradient is %v, not %v", gradient, wantGradient)
		}

		var above []span
		for s, p := range marginals {
			if p > threshold {
				above = append(above, span{s.start, s.end, p})
			}
		}
		got, want := c.likely(threshold), disjoint(above)
		same := func(a, b span) bool {
			return a.start == b.start && a.end == b.end && math.Abs(a.probability-b.probability) < 1e-9
		}
		if !slices.EqualFunc(got, want, same) {
			t.Errorf("the likely spans are %v, not %v", got, want)
		}
		found += len(got)
	}
	if found == 0 {
		t.Error("no span was likely")
	}
}

func TestALongChainOfExtremeScoresStaysFinite(t *testing.T) {
	c := chain{scores: slices.Repeat([]float32{-90, 90, -90, -90}, 2000), stride: int(parts), words: 2000}
	if spans := c.likely(0.5); len(spans) != 1 || spans[0].start != 0 || spans[0].end != c.words {
		t.Errorf("got %v", spans)
	}
}
