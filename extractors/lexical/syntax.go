package lexical

import "strings"

// Each method here gives one of STEP's features of word i, or "" if it has none.

// lightVerb returns the light verb whose complement the word is, or that is its auxiliary.
func (p *parse) lightVerb(i int) string {
	isLight := func(v int) bool {
		return v >= 0 && p.isVerb(v) && among(p.lemma[v], "be", "have", "get", "give", "make", "put", "take")
	}
	if auxiliary := p.child(i, "aux", "auxpass"); isLight(auxiliary) {
		return p.lemma[auxiliary]
	}
	i = p.firstConjunct(i)
	isComplement := among(p.relation[i], "acomp", "attr", "dobj", "dative", "oprd", "xcomp", "ccomp")
	if isComplement && isLight(p.head[i]) {
		return p.lemma[p.head[i]]
	}
	return ""
}

// determiner returns the determiner type of the word's noun phrase. A pronoun has none.
func (p *parse) determiner(i int) string {
	noun := p.phrase[i]
	switch {
	case p.tag[noun] == "CD" || p.isNoun(noun) && p.child(noun, "nummod") >= 0:
		return "CARDINAL"
	case !p.isNoun(noun):
		return ""
	case p.child(noun, "poss") >= 0:
		return "GENITIVE"
	case p.child(noun, "det") >= 0:
		return p.lemma[p.child(noun, "det")]
	case strings.HasPrefix(p.tag[noun], "NNP"):
		return "PROPER_NOUN"
	case p.tag[noun] == "NNS":
		return "BARE_PLURAL"
	}
	return "BARE_SINGULAR"
}

// subjectDeterminer returns, for a verb, the determiner type of its subject.
func (p *parse) subjectDeterminer(i int) string {
	if !p.isVerb(i) {
		return ""
	}
	for _, verb := range []int{p.phrase[i], p.firstConjunct(p.phrase[i])} {
		if subject := p.child(verb, "nsubj", "nsubjpass"); subject >= 0 {
			return p.determiner(subject)
		}
	}
	return ""
}

// temporalPreposition returns the one that governs the word's phrase or opens its clause.
func (p *parse) temporalPreposition(i int) string {
	i = p.firstConjunct(p.phrase[i])
	governor := p.child(i, "mark")
	if among(p.relation[i], "pobj", "pcomp") {
		governor = p.head[i]
	}
	switch {
	case governor < 0:
		return ""
	case p.lemma[governor] == "follow" && p.tag[governor] == "VBG":
		return "following"
	case among(p.lemma[governor], "after", "before", "during", "following", "since", "till", "until", "while"):
		return p.lemma[governor]
	}
	return ""
}

// timeModifier returns the preposition that joins a time expression to the word, or
// ADVERBIAL if one modifies it directly.
func (p *parse) timeModifier(i int) string {
	if p.time[i] != "O" {
		return ""
	}
	for _, c := range p.children[i] {
		if object := p.child(c, "pobj"); p.relation[c] == "prep" && object >= 0 && p.time[object] != "O" {
			return p.lemma[c]
		}
		if p.time[c] != "O" && among(p.relation[c], "npadvmod", "advmod", "nmod", "compound", "amod", "poss") {
			return "ADVERBIAL"
		}
	}
	return ""
}

// negation returns the negative particle or determiner that modifies the word.
func (p *parse) negation(i int) string {
	for _, c := range p.children[i] {
		mayNegate := among(p.relation[c], "det", "advmod", "preconj")
		if p.relation[c] == "neg" || mayNegate && among(p.lemma[c], "no", "not", "never", "neither") {
			return p.lemma[c]
		}
	}
	return ""
}
