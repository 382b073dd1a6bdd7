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
			object := p.FirstConjunct(i)
			if p.IsNoun(i) && p.Relation[object] == "dobj" && p.IsVerb(p.Head[object]) {
				pairs = append(pairs, [2]string{p.Lemma[p.Head[object]], p.Lemma[i]})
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
		s.ids[word] = len(s.ids)
		s.partners = append(s.partners, nil)
	}
	return s.ids[word]
}

// cocluster puts verbs and nouns into at most k clusters each, so that a verb's cluster
// tells as much as it can about its object's: the co-clustering of Dhillon, Mallela and
// Modha (2003). It moves one word at a time, which on counts this sparse gets stuck less
// than moving all at once, and keeps the best of a few starts.
func cocluster(pairs [][2]string, k int, seed uint64) (verbs, nouns map[string]int) {
	const (
		restarts  = 3
		maxRounds = 20
	)
	verbSide := &side{ids: map[string]int{}}
	nounSide := &side{ids: map[string]int{}}
	for _, pair := range pairs {
		verb := verbSide.id(pair[0])
		noun := nounSide.id(pair[1])
		verbSide.partners[verb] = append(verbSide.partners[verb], noun)
		nounSide.partners[noun] = append(nounSide.partners[noun], verb)
	}
	nLogN := make([]float64, len(pairs)+1)
	for n := 1; n < len(nLogN); n++ {
		nLogN[n] = float64(n) * math.Log(float64(n))
	}
	random := rand.New(rand.NewPCG(seed, 0))
	best := math.Inf(-1)
	for range restarts {
		verbSide.assignAtRandom(random, k)
		nounSide.assignAtRandom(random, k)
		information := math.Inf(-1)
		for range maxRounds {
			before := information
			verbSide.reassign(nounSide, k, nLogN)
			information = nounSide.reassign(verbSide, k, nLogN)
			if information <= before {
				break
			}
		}
		if information > best {
			best = information
			verbs = verbSide.clusters()
			nouns = nounSide.clusters()
		}
	}
	return verbs, nouns
}

func (s *side) assignAtRandom(random *rand.Rand, k int) {
	s.cluster = random.Perm(len(s.ids))
	for i := range s.cluster {
		s.cluster[i] %= k
	}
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
func (s *side) reassign(other *side, k int, nLogN []float64) (information float64) {
	// These count the pairs: by both clusters, by this side's, and by the other side's.
	joint := make([]int, k*k)
	own := make([]int, k)
	others := make([]int, k)
	addPairs := func(word, by int) {
		for _, partner := range s.partners[word] {
			joint[s.cluster[word]*k+other.cluster[partner]] += by
			own[s.cluster[word]] += by
			others[other.cluster[partner]] += by
		}
	}
	for word := range s.cluster {
		addPairs(word, 1)
	}
	times := make([]int, k) // how many of a word's partners are in each of the other side's clusters
	for word, partners := range s.partners {
		addPairs(word, -1)
		var met []int // the clusters with times above zero
		for _, partner := range partners {
			d := other.cluster[partner]
			times[d]++
			if times[d] == 1 {
				met = append(met, d)
			}
		}
		bestGain := math.Inf(-1)
		for c := range k {
			gain := nLogN[own[c]] - nLogN[own[c]+len(partners)]
			for _, d := range met {
				gain += nLogN[joint[c*k+d]+times[d]] - nLogN[joint[c*k+d]]
			}
			if gain > bestGain {
				bestGain = gain
				s.cluster[word] = c
			}
		}
		addPairs(word, 1)
		clear(times)
	}
	for _, n := range joint {
		information += nLogN[n]
	}
	for c := range k {
		information -= nLogN[own[c]] + nLogN[others[c]]
	}
	return information
}
