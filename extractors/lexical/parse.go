package lexical

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/syntax"
)

// A parse is a sentence's dependency tree, with the flat phrases that follow from it.
type parse struct {
	*syntax.Tree
	time []string
	// phrase is the word that heads each word's noun or verb chunk; for others, the word itself.
	phrase []int
}

func among(value string, set ...string) bool { return slices.Contains(set, value) }

func newParse(s core.Sentence) (*parse, error) {
	tree, err := syntax.Of(s)
	if err != nil {
		return nil, err
	}
	n := len(s.Tokens)
	p := &parse{Tree: tree, time: s.Layers[core.LayerTime], phrase: make([]int, n)}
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
	head := p.Head[i]
	owner := p.phrase[i+1]
	if head > i && p.phrase[head] == owner {
		modifiesNoun := head != owner || among(p.Relation[i], nounModifiers...) || p.Tag[i] == "HYPH"
		modifiesVerb := among(p.Relation[i], verbModifiers...) && !strings.HasPrefix(p.Tag[i], "W")
		return p.isNominal(owner) && modifiesNoun || p.IsVerb(owner) && modifiesVerb
	}
	// The 's of a possessor joins the chunk of what is possessed.
	possessed := p.Head[head]
	isMarker := among(p.Relation[i], "case", "goeswith")
	return isMarker && possessed > i && p.phrase[possessed] == owner && p.isNominal(owner)
}

func (p *parse) isNominal(i int) bool {
	return p.IsNoun(i) || among(p.Tag[i], "PRP", "CD", "WP", "EX")
}

// chunk returns a B-I-O label over noun, verb and prepositional phrases.
func (p *parse) chunk(i int) string {
	kind := "NP"
	owner := p.phrase[i]
	switch {
	case p.IsVerb(owner):
		kind = "VP"
	case among(p.Relation[i], "prep", "agent", "dative") && among(p.Tag[i], "IN", "TO"):
		return "B-PP"
	case !p.isNominal(owner):
		return "O"
	}
	if i > 0 && p.phrase[i-1] == owner {
		return "I-" + kind
	}
	return "B-" + kind
}
