package lexical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A parse is a sentence's dependency tree, with the flat phrases that follow from it.
type parse struct {
	tag, lemma, relation, time []string
	head                       []int
	children                   [][]int
	// phrase is the word that heads each word's noun or verb chunk; for others, the word itself.
	phrase []int
}

func among(value string, set ...string) bool { return slices.Contains(set, value) }

func newParse(s core.Sentence) (*parse, error) {
	n := len(s.Tokens)
	p := &parse{
		tag:      s.Layers[core.LayerTag],
		lemma:    s.Layers[core.LayerLemma],
		relation: s.Layers[core.LayerDependency],
		time:     s.Layers[core.LayerTime],
		head:     make([]int, n),
		children: make([][]int, n),
		phrase:   make([]int, n),
	}
	for i, value := range s.Layers[core.LayerHead] {
		head, err := strconv.Atoi(value)
		if err != nil || head < 0 || head >= n {
			return nil, fmt.Errorf("the annotator gave %q the head %q, in a sentence of %d words",
				s.Tokens[i].Text, value, n)
		}
		p.head[i] = head
		if head != i {
			p.children[head] = append(p.children[head], i)
		}
	}
	// A chunk is a noun or a verb with the unbroken run of its modifiers to the left.
	for i := n - 1; i >= 0; i-- {
		p.phrase[i] = i
		if i+1 < n && p.joinsNextChunk(i) {
			p.phrase[i] = p.phrase[i+1]
		}
	}
	return p, nil
}

// The relations by which a word belongs to the chunk of its head.
var (
	nounModifiers = []string{"det", "predet", "amod", "compound", "nummod", "nmod", "poss", "quantmod", "advmod"}
	verbModifiers = []string{"aux", "auxpass", "neg", "advmod"}
)

// joinsNextChunk reports whether word i belongs to the chunk of the word after it.
// The words to its right must have their phrases.
func (p *parse) joinsNextChunk(i int) bool {
	head := p.head[i]
	owner := p.phrase[i+1]
	if head > i && p.phrase[head] == owner {
		modifiesNoun := head != owner || among(p.relation[i], nounModifiers...) || p.tag[i] == "HYPH"
		modifiesVerb := among(p.relation[i], verbModifiers...) && !strings.HasPrefix(p.tag[i], "W")
		return p.isNominal(owner) && modifiesNoun || p.isVerb(owner) && modifiesVerb
	}
	// The 's of a possessor joins the chunk of what is possessed.
	possessed := p.head[head]
	isMarker := among(p.relation[i], "case", "goeswith")
	return isMarker && possessed > i && p.phrase[possessed] == owner && p.isNominal(owner)
}

func (p *parse) isNoun(i int) bool { return strings.HasPrefix(p.tag[i], "NN") }
func (p *parse) isVerb(i int) bool { return strings.HasPrefix(p.tag[i], "VB") || p.tag[i] == "MD" }
func (p *parse) isNominal(i int) bool {
	return p.isNoun(i) || among(p.tag[i], "PRP", "CD", "WP", "EX")
}

// child returns the last dependent of a word that has one of the relations, or -1.
func (p *parse) child(i int, relations ...string) int {
	for _, c := range slices.Backward(p.children[i]) {
		if among(p.relation[c], relations...) {
			return c
		}
	}
	return -1
}

// firstConjunct returns the word from which i inherits its place in the sentence.
func (p *parse) firstConjunct(i int) int {
	for p.relation[i] == "conj" && p.head[i] < i {
		i = p.head[i]
	}
	return i
}

// chunk returns a B-I-O label over noun, verb and prepositional phrases.
func (p *parse) chunk(i int) string {
	kind := "NP"
	owner := p.phrase[i]
	switch {
	case p.isVerb(owner):
		kind = "VP"
	case among(p.relation[i], "prep", "agent", "dative") && among(p.tag[i], "IN", "TO"):
		return "B-PP"
	case !p.isNominal(owner):
		return "O"
	}
	if i > 0 && p.phrase[i-1] == owner {
		return "I-" + kind
	}
	return "B-" + kind
}
