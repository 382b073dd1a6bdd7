package segment

import (
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// Learn returns the conventions of a training corpus. It returns nil if the corpus gives
// no tokens of its own, or if they agree with Evoke's. Where the corpus is inconsistent,
// the majority decides. Its raw documents count as split in Evoke's way, as they are in training.
func Learn(train []core.Document) *Conventions {
	if !slices.ContainsFunc(train, func(d core.Document) bool { return d.Words != nil }) {
		return nil
	}
	var examples []example
	for _, d := range train {
		spaced := isSpaced(d)
		for _, s := range Sentences(d) {
			examples = append(examples, exampleOf(s, spaced))
		}
	}
	counts := countCompounds(examples)
	c := &Conventions{Cuts: learnCuts(examples), Suffixes: learnSuffixes(counts)}
	c.learnPatterns(examples)
	c.learnWhole(examples, counts)
	if len(c.Cuts)+len(c.Suffixes)+len(c.Patterns)+len(c.Whole) == 0 {
		return nil
	}
	return c
}

// isSpaced reports whether a document's text is only its tokens, with white space between them.
func isSpaced(d core.Document) bool {
	for _, sentence := range d.Words {
		for i := 1; i < len(sentence); i++ {
			if sentence[i-1].End == sentence[i].Start {
				return false
			}
		}
	}
	return d.Words != nil
}

// A boundary is what a corpus has between two of Evoke's tokens.
type boundary int

const (
	space     boundary = iota // white space, or the sentence's edge
	inToken                   // they are parts of one token
	cutTouch                  // they touch, and are in different tokens
	cutSpaced                 // they are in different tokens, and may have touched before tokenization
)

// An example is a training sentence as Evoke would split it, with the corpus's boundaries.
type example struct {
	// atoms touch unless the boundary between them is a space. Their offsets mean no more than that.
	atoms []lexeme
	// before holds the boundary before each atom, and one after the last.
	before []boundary
}

func exampleOf(s core.Sentence, spaced bool) example {
	var e example
	at := 0
	for i, token := range s.Tokens {
		atoms := scan(token.Text)
		for j, atom := range atoms {
			kind := space
			switch {
			case j > 0 && atoms[j-1].touches(atom):
				kind = inToken
			case j > 0 || i == 0:
			case s.Tokens[i-1].End == token.Start:
				kind = cutTouch
			case spaced:
				kind = cutSpaced
			}
			if kind == space {
				at++
			}
			e.atoms = append(e.atoms, lexeme{fold(atom.text), at, at + 1})
			e.before = append(e.before, kind)
			at++
		}
	}
	e.before = append(e.before, space)
	return e
}

// tokenEnd returns the end of the corpus's token that holds atom i.
func (e example) tokenEnd(i int) int {
	i++
	for e.before[i] == inToken {
		i++
	}
	return i
}

// countCompounds counts the corpus's tokens that are several of Evoke's.
func countCompounds(examples []example) map[string]int {
	counts := map[string]int{}
	for _, e := range examples {
		for start := 0; start < len(e.atoms); {
			end := e.tokenEnd(start)
			if end > start+1 {
				counts[merge(e.atoms[start:end]).text]++
			}
			start = end
		}
	}
	return counts
}

// learnCuts finds the words that are usually cut. Only real text shows them.
func learnCuts(examples []example) map[string][]string {
	cuts := map[string][]string{}
	votes := map[string]int{} // for cutting
	for _, e := range examples {
		for start := 0; start < len(e.atoms); {
			end := start + 1
			for e.before[end] == cutTouch && isWordy(e.atoms[start].first()) && isWordy(e.atoms[end].first()) {
				end++
			}
			word := strings.ToLower(merge(e.atoms[start:end]).text)
			if end == start+1 {
				votes[word]--
			} else if e.before[end] != inToken { // or else the last part is the start of a suffix
				votes[word]++
				cuts[word] = nil
				for _, part := range e.atoms[start:end] {
					cuts[word] = append(cuts[word], strings.ToLower(part.text))
				}
			}
			start = end
		}
	}
	maps.DeleteFunc(cuts, func(word string, _ []string) bool { return votes[word] <= 0 })
	if len(cuts) == 0 {
		return nil
	}
	return cuts
}

// learnSuffixes finds the tokens like "n't": two small letters with an apostrophe between,
// which stand alone more often than the corpus treats such an ending in any other way.
func learnSuffixes(compounds map[string]int) []string {
	var suffixes []string
	for token, alone := range compounds {
		letter, rest, found := strings.Cut(token, "'")
		if !found || !isInitial(letter) || !isInitial(rest) || !isLowerCase(letter+rest) {
			continue
		}
		otherwise := compounds["'"+rest]
		for other, count := range compounds {
			if other != token && strings.HasSuffix(other, token) {
				otherwise += count
			}
		}
		if alone > otherwise {
			suffixes = append(suffixes, token)
		}
	}
	slices.Sort(suffixes)
	return suffixes
}

// A verdict is what the corpus did at one site.
type verdict struct {
	site
	joined bool
	// doubtful is set if the text may have had spaces around the mark: a dash, and not a hyphen.
	doubtful bool
}

// verdictsAt returns what a sentence shows about the mark at atom i.
func (e example) verdictsAt(i int) []verdict {
	s, ok := siteAt(e.atoms, i)
	if !ok {
		return nil
	}
	left, right := e.before[i], e.before[i+1]
	var verdicts []verdict
	if s.left != "" && s.right != "" {
		doubtful := left == cutSpaced || right == cutSpaced
		verdicts = append(verdicts, verdict{s, left == inToken && right == inToken, doubtful})
	}
	if s.left != "" && (s.right == "" || right == cutSpaced) {
		trailing := site{left: s.left, mark: s.mark, fullStop: s.fullStop}
		verdicts = append(verdicts, verdict{site: trailing, joined: left == inToken})
	}
	if s.right != "" && (s.left == "" || left == cutSpaced) {
		verdicts = append(verdicts, verdict{site: site{mark: s.mark, right: s.right}, joined: right == inToken})
	}
	return verdicts
}

// A tally counts the verdicts on one pattern.
type tally struct {
	joined, cut float64
	// overJoined and overCut say that the more general patterns get some site wrong in that way.
	overJoined, overCut bool
}

// learnPatterns keeps, from the most general level on, each pattern that corrects those before it.
func (c *Conventions) learnPatterns(examples []example) {
	verdicts := map[verdict]int{}
	for _, e := range examples {
		for i := range e.atoms {
			for _, v := range e.verdictsAt(i) {
				verdicts[v]++
			}
		}
	}
	for level := range levels {
		least := 0.0
		if level == leftWord || level == rightWord {
			least = 2 // one compound says little of others with the same half
		}
		for pattern, t := range c.tallies(verdicts, level) {
			joins := t.joined > t.cut
			corrects := joins && t.overCut || t.cut > t.joined && t.overJoined
			if pattern == "" || !corrects || max(t.joined, t.cut) < least {
				continue
			}
			if c.Patterns == nil {
				c.Patterns = map[string]bool{}
			}
			c.Patterns[pattern] = joins
		}
	}
}

func (c *Conventions) tallies(verdicts map[verdict]int, level int) map[string]tally {
	tallies := map[string]tally{}
	for v, count := range verdicts {
		pattern := v.pattern(level)
		t := tallies[pattern]
		switch {
		case v.joined:
			t.joined += float64(count)
		case v.doubtful && level <= shapes:
			t.cut += float64(count) / 2
		default:
			t.cut += float64(count)
		}
		predicted := c.joins(v.site)
		t.overJoined = t.overJoined || predicted && !v.joined
		t.overCut = t.overCut || !predicted && v.joined
		tallies[pattern] = t
	}
	return tallies
}

// learnWhole lists the compounds that the patterns miss, and that the corpus keeps
// whole more often than it cuts them.
func (c *Conventions) learnWhole(examples []example, compounds map[string]int) {
	var missed []string
	for token := range compounds {
		atoms := scan(token)
		initial := len(atoms) == 2 && isInitial(atoms[0].text) && atoms[1].text == "." // left to "LETTER."
		clitic := strings.HasPrefix(token, "'") || strings.HasSuffix(token, "'")       // these touch other words
		if !initial && (clitic || len(c.regroup(token, atoms)) > 1) {
			missed = append(missed, token)
		}
	}
	slices.Sort(missed)
	cut := map[string]int{}
	for _, e := range examples {
		for start := range e.atoms {
			e.countCut(start, missed, cut)
		}
	}
	for _, token := range missed {
		if compounds[token] > cut[token] {
			c.Whole = append(c.Whole, token)
		}
	}
}

// countCut counts each of the sorted compounds that starts at an atom, and is not within one token.
func (e example) countCut(start int, compounds []string, counts map[string]int) {
	spelling := e.atoms[start].text
	whole := true
	for i := start + 1; e.before[i] != space; i++ {
		spelling += e.atoms[i].text
		whole = whole && e.before[i] == inToken
		found, begun := search(compounds, spelling)
		if found && !whole {
			counts[spelling]++
		}
		if !begun {
			return
		}
	}
}
