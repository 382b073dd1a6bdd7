package lexical

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// verbsAndObjects returns the lemmas of each verb and the noun that is its direct object.
func verbsAndObjects(texts ...[]core.Sentence) (pairs [][2]string, err error) {
	for _, s := range slices.Concat(texts...) {
		p, err := newParse(s)
		if err != nil {
			return nil, err
		}
		for i := range s.Tokens {
			if object := p.firstConjunct(i); p.isNoun(i) && p.relation[object] == "dobj" && p.isVerb(p.head[object]) {
				pairs = append(pairs, [2]string{p.lemma[p.head[object]], p.lemma[i]})
			}
		}
	}
	return pairs, nil
}

// A side is the verbs or the nouns, numbered.
type side struct {
	ids      map[string]int
	partners [][]int // on the other side, once for each pair
	cluster  []int
}

func (s *side) id(word string) int {
	if _, ok := s.ids[word]; !ok {
		s.ids[word], s.partners = len(s.ids), append(s.partners, nil)
	}
	return s.ids[word]
}

// cocluster puts verbs and nouns into at most k clusters each, so that a verb's cluster
// tells as much as it can about its object's: the co-clustering of Dhillon, Mallela and
// Modha (2003). It moves one word at a time, which on counts this sparse gets stuck less
// than moving all at once, and keeps the best of a few starts.
func cocluster(pairs [][2]string, k int, seed uint64) (verbs, nouns map[string]int) {
	const starts, rounds = 3, 20
	sides := [2]*side{{ids: map[string]int{}}, {ids: map[string]int{}}}
	for _, pair := range pairs {
		verb, noun := sides[0].id(pair[0]), sides[1].id(pair[1])
		sides[0].partners[verb], sides[1].partners[noun] = append(sides[0].partners[verb], noun), append(sides[1].partners[noun], verb)
	}
	entropy := make([]float64, len(pairs)+1) // n log n
	for n := 1; n < len(entropy); n++ {
		entropy[n] = float64(n) * math.Log(float64(n))
	}
	random, best, result := rand.New(rand.NewPCG(seed, 0)), math.Inf(-1), [2]map[string]int{}
	for range starts {
		for _, s := range sides {
			s.cluster = random.Perm(len(s.ids))
			for i := range s.cluster {
				s.cluster[i] %= k
			}
		}
		information := math.Inf(-1)
		for range rounds {
			sides[0].reassign(sides[1], k, entropy)
			before := information
			if information = sides[1].reassign(sides[0], k, entropy); information <= before {
				break
			}
		}
		if information > best {
			best, result = information, [2]map[string]int{sides[0].clusters(), sides[1].clusters()}
		}
	}
	return result[0], result[1]
}

func (s *side) clusters() map[string]int {
	clusters := map[string]int{}
	for word, id := range s.ids {
		clusters[word] = s.cluster[id]
	}
	return clusters
}

// reassign moves each word to the cluster that most raises the mutual information of the
// two sides' clusters. It returns that information, up to constants.
func (s *side) reassign(other *side, k int, entropy []float64) (information float64) {
	joint, own, others := make([]int, k*k), make([]int, k), make([]int, k)
	move := func(word, by int) {
		for _, partner := range s.partners[word] {
			joint[s.cluster[word]*k+other.cluster[partner]] += by
			own[s.cluster[word]] += by
			others[other.cluster[partner]] += by
		}
	}
	for word := range s.cluster {
		move(word, 1)
	}
	times := make([]int, k)
	for word, partners := range s.partners {
		move(word, -1)
		var met []int
		for _, partner := range partners {
			if times[other.cluster[partner]]++; times[other.cluster[partner]] == 1 {
				met = append(met, other.cluster[partner])
			}
		}
		most := math.Inf(-1)
		for c := range k {
			gain := entropy[own[c]] - entropy[own[c]+len(partners)]
			for _, d := range met {
				gain += entropy[joint[c*k+d]+times[d]] - entropy[joint[c*k+d]]
			}
			if gain > most {
				most, s.cluster[word] = gain, c
			}
		}
		move(word, 1)
		clear(times)
	}
	for _, n := range joint {
		information += entropy[n]
	}
	for c := range k {
		information -= entropy[own[c]] + entropy[others[c]]
	}
	return information
}
