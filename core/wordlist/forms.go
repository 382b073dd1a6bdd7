package wordlist

import (
	"regexp"
	"strings"

	"github.com/kljensen/snowball/english"
)

// notAnEvent matches what follows the stem in "attacker", "executive" and "directly".
var notAnEvent = regexp.MustCompile(`^(?:at|iz|is|it|ion)?(er|or|iv|ly|ness|ful|abl|ibl|ant|ent|ism|ity|iti|ous|ic)`)

// stem returns what the inflections of a word in lower case share, and most nouns for its action too.
// It is Snowball's English stem, but it knows irregular verbs, and keeps doers and qualities apart.
func stem(word string) string {
	if base, irregular := baseOfIrregular[word]; irregular {
		word = base
	}
	if longest := 64; len(word) > longest {
		return word
	}
	root := english.Stem(word, true)
	if strings.HasSuffix(root, "ue") { // Snowball gives "sue" for that, but "su" for "sued" and "suing"
		return strings.TrimSuffix(root, "e")
	}
	if ending, isPrefix := strings.CutPrefix(word, root); isPrefix {
		if found := notAnEvent.FindStringSubmatch(ending); found != nil {
			return root + "+" + found[1][:2]
		}
	}
	return root
}

// derivations pairs the endings of verbs with those of their nouns, where the two may differ in stem.
var derivations = [][2]string{
	{"", "ment"}, {"", "ation"}, {"e", "ation"}, {"t", "tion"}, {"te", "tion"}, {"se", "sion"}, {"de", "sion"},
	{"nd", "nsion"}, {"mit", "mission"}, {"ceive", "ception"}, {"duce", "duction"}, {"scribe", "scription"},
	{"ify", "ification"}, {"olve", "olution"}, {"ose", "osition"}, {"vert", "version"}, {"pel", "pulsion"},
	{"ume", "umption"}, {"ish", "ition"}, {"y", "ial"}, {"y", "iage"}, {"e", "ure"}, {"", "ure"}, {"er", "ery"},
}

// relatives returns the nouns of a verb, and the verbs of a noun. Most are no words, and so match nothing.
func relatives(word string) (all []string) {
	const shortest = 3
	root := stem(word)
	for _, form := range []string{word, strings.TrimSuffix(word, "s"), root, root + "e"} {
		for _, endings := range derivations {
			verb, noun := endings[0], endings[1]
			if start, isVerb := strings.CutSuffix(form, verb); isVerb && len(form) >= shortest && len(start) > 1 {
				all = append(all, start+noun)
			}
			if start, isNoun := strings.CutSuffix(form, noun); isNoun && len(start+verb) >= shortest {
				all = append(all, start+verb)
			}
		}
	}
	return append(all, irregularRelatives[root]...)
}
