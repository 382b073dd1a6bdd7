package lexical

import "strings"

// Each method here gives one of STEP's features of word i, or "" if it has none.

// lightVerb returns the light verb whose complement the word is, or that is its auxiliary.
func (p *parse) lightVerb(i int) string {
	isLight := func(v int) bool {
		return v >= 0 && p.IsVerb(v) && among(p.Lemma[v], "be", "have", "get", "give", "make", "put", "take")
	}
	if auxiliary := p.Child(i, "aux", "auxpass"); isLight(auxiliary) {
		return p.Lemma[auxiliary]
	}
	i = p.FirstConjunct(i)
	isComplement := among(p.Relation[i], "acomp", "attr", "dobj", "dative", "oprd", "xcomp", "ccomp")
	if isComplement && isLight(p.Head[i]) {
		return p.Lemma[p.Head[i]]
	}
	return ""
}

// determiner returns the determiner type of the word's noun phrase. A pronoun has none.
func (p *parse) determiner(i int) string {
	noun := p.phrase[i]
	switch {
	case p.Tag[noun] == "CD" || p.IsNoun(noun) && p.Child(noun, "nummod") >= 0:
		return "CARDINAL"
	case !p.IsNoun(noun):
		return ""
	case p.Child(noun, "poss") >= 0:
		return "GENITIVE"
	case p.Child(noun, "det") >= 0:
		return p.Lemma[p.Child(noun, "det")]
	case strings.HasPrefix(p.Tag[noun], "NNP"):
		return "PROPER_NOUN"
	case p.Tag[noun] == "NNS":
		return "BARE_PLURAL"
	}
	return "BARE_SINGULAR"
}

// subjectDeterminer returns, for a verb, the determiner type of its subject.
func (p *parse) subjectDeterminer(i int) string {
	if !p.IsVerb(i) {
		return ""
	}
	for _, verb := range []int{p.phrase[i], p.FirstConjunct(p.phrase[i])} {
		if subject := p.Child(verb, "nsubj", "nsubjpass"); subject >= 0 {
			return p.determiner(subject)
		}
	}
	return ""
}

// temporalPreposition returns the one that governs the word's phrase or opens its clause.
func (p *parse) temporalPreposition(i int) string {
	i = p.FirstConjunct(p.phrase[i])
	governor := p.Child(i, "mark")
	if among(p.Relation[i], "pobj", "pcomp") {
		governor = p.Head[i]
	}
	switch {
	case governor < 0:
		return ""
	case p.Lemma[governor] == "follow" && p.Tag[governor] == "VBG":
		return "following"
	case among(p.Lemma[governor], "after", "before", "during", "following", "since", "till", "until", "while"):
		return p.Lemma[governor]
	}
	return ""
}

// timeModifier returns the preposition that joins a time expression to the word, or
// ADVERBIAL if one modifies it directly.
func (p *parse) timeModifier(i int) string {
	if p.time[i] != "O" {
		return ""
	}
	for _, c := range p.Children[i] {
		if object := p.Child(c, "pobj"); p.Relation[c] == "prep" && object >= 0 && p.time[object] != "O" {
			return p.Lemma[c]
		}
		if p.time[c] != "O" && among(p.Relation[c], "npadvmod", "advmod", "nmod", "compound", "amod", "poss") {
			return "ADVERBIAL"
		}
	}
	return ""
}

// negation returns the negative particle or determiner that modifies the word.
func (p *parse) negation(i int) string {
	for _, c := range p.Children[i] {
		mayNegate := among(p.Relation[c], "det", "advmod", "preconj")
		if p.Relation[c] == "neg" || mayNegate && among(p.Lemma[c], "no", "not", "never", "neither") {
			return p.Lemma[c]
		}
	}
	return ""
}
