package label

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Reason says why a sentence is asked about.
type Reason string

// The reasons.
const (
	Pointed   Reason = "pointed"   // the list or the model finds something in it
	Exploring Reason = "exploring" // neither does, so it may have a word that both lack
	Aside     Reason = "aside"     // it is of the random sample, which no model is trained on
)

// turns gives the reasons of ten sentences in a row.
var turns = []Reason{Pointed, Pointed, Pointed, Pointed, Aside, Pointed, Pointed, Exploring, Pointed, Aside}

// A cue is a word or phrase that the list or the model finds, wherever it occurs.
type cue struct {
	*usage
	// doubt is from 0 to 1, and is highest where the model is unsure or differs from the list.
	doubt float64
}

// A usage counts the sentences in which a word is a cue.
type usage struct{ inPool, answered int }

func wordOf(t core.Trigger) string { return strings.ToLower(t.Text) }

// findCues is called whenever the list or the model has changed.
func (s *Session) findCues() {
	usages := map[string]*usage{}
	for _, sentence := range s.pool {
		sentence.cues = nil
		for _, t := range slices.Concat(sentence.predicted, sentence.listed) {
			if usages[wordOf(t)] == nil {
				usages[wordOf(t)] = &usage{}
			}
			u := usages[wordOf(t)]
			if slices.ContainsFunc(sentence.cues, func(c cue) bool { return c.usage == u }) {
				continue
			}
			u.inPool++
			if sentence.answered && !sentence.isAside() {
				u.answered++
			}
			sentence.cues = append(sentence.cues, cue{u, doubtOf(t)})
		}
	}
}

func doubtOf(t core.Trigger) float64 {
	const least = 0.5
	if t.Score == 0 || t.Score == 1 { // only the list has it
		return 1
	}
	return least + (1-least)*min(1, 2*(1-t.Score))
}

// setAnswered counts a sentence as answered, or no longer.
func (s *sentence) setAnswered(answered bool) {
	s.answered = answered
	change := -1
	if answered {
		change = 1
	}
	for _, c := range s.cues {
		if !s.isAside() {
			c.answered += change
		}
	}
}

// value is how much a sentence's labels should teach. A common word is worth more than a rare one, and
// less with each answer that has had it. A very long sentence is worth less, since it takes longer to read.
func (s *sentence) value() (value float64) {
	const usualWords = 50
	for _, c := range s.cues {
		value += c.doubt * math.Sqrt(float64(c.inPool)) / float64(1+c.answered)
	}
	return value / max(1, float64(len(s.tokens))/usualWords)
}

// choose returns the next sentence to ask about, or nil if all have been.
func (s *Session) choose() *sentence {
	first := map[Reason]*sentence{}
	highest := 0.0
	for _, sentence := range s.pool {
		if sentence.answered {
			continue
		}
		reason := sentence.reason()
		if value := sentence.value(); reason == Pointed && value > highest {
			first[Pointed], highest = sentence, value
		} else if reason != Pointed && first[reason] == nil {
			first[reason] = sentence
		}
	}
	turn := turns[len(s.folder.answers)%len(turns)]
	return cmp.Or(first[turn], first[Pointed], first[Exploring], first[Aside])
}

func (s *sentence) reason() Reason {
	switch {
	case s.isAside():
		return Aside
	case len(s.cues) > 0:
		return Pointed
	}
	return Exploring
}

// toScan returns the sentences for a new model to read: the start of the random sample, those that are
// likely to be asked about next, and some others. The others differ from one round to the next.
func (s *Session) toScan(round int) (aside, others []*sentence) {
	const asideAhead, mostPointed, mostOthers = 500, 2000, 3000
	open := map[Reason][]*sentence{}
	for _, sentence := range s.pool {
		if !sentence.answered {
			open[sentence.reason()] = append(open[sentence.reason()], sentence)
		} else if sentence.isAside() {
			aside = append(aside, sentence)
		}
	}
	pointed := mostValuable(open[Pointed], mostPointed)
	unpointed := open[Exploring]
	if len(unpointed) > mostOthers {
		start := round * mostOthers % len(unpointed)
		unpointed = slices.Concat(unpointed[start:], unpointed[:start])
	}
	aside = append(aside, firstOf(open[Aside], asideAhead)...)
	return aside, slices.Concat(pointed, firstOf(unpointed, mostOthers))
}

func mostValuable(sentences []*sentence, n int) (best []*sentence) {
	values := make([]float64, len(sentences))
	order := make([]int, len(sentences))
	for i, s := range sentences {
		values[i], order[i] = s.value(), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
	for _, i := range firstOf(order, n) {
		best = append(best, sentences[i])
	}
	return best
}

func firstOf[T any](all []T, n int) []T { return all[:min(len(all), n)] }
