package evita

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/syntax"
)

// isEventVerb takes main verbs, except be, have to, going to and used to, and participles within a noun phrase.
func isEventVerb(t *syntax.Tree, i int) bool {
	if !t.IsMainVerb(i) || t.Lemma[i] == "be" || t.Relation[i] == "amod" {
		return false
	}
	beforeTo := i+1 < len(t.Tag) && t.Tag[i+1] == "TO"
	return !beforeTo || !slices.Contains([]string{"have", "go", "use"}, t.Lemma[i])
}

// isEventAdjective takes the complements of be, become, continue and keep.
func isEventAdjective(t *syntax.Tree, i int) bool {
	first := t.FirstConjunct(i)
	return strings.HasPrefix(t.Tag[i], "JJ") &&
		slices.Contains([]string{"acomp", "oprd"}, t.Relation[first]) &&
		slices.Contains([]string{"be", "become", "continue", "keep"}, t.Lemma[t.Head[first]])
}

// isNounHead takes the common nouns that head a phrase, other than a time expression.
func isNounHead(t *syntax.Tree, s core.Sentence, i int) bool {
	return t.IsCommonNoun(i) && t.Relation[i] != "compound" && s.Layers[core.LayerTime][i] == "O"
}

// verbClasses lists the verbs of TimeML's classes other than OCCURRENCE.
var verbClasses = byWord(map[string]string{
	"REPORTING":  "add announce cite confirm declare deny explain note report say state tell testify",
	"PERCEPTION": "glimpse hear listen observe overhear see view watch witness",
	"I_STATE": "believe desire doubt expect fear feel hope imagine intend know like need plan seem suspect " +
		"think want wish worry",
	"I_ACTION": "agree allow ask attempt authorize avoid cancel claim decide delay demand investigate offer order " +
		"persuade postpone prevent promise propose refuse request seek suggest swear try urge vow",
	"ASPECTUAL": "begin cease commence complete continue end finish initiate keep resume start stop",
	"STATE":     "belong have include live love own remain",
})

// intensional lists the adjectives that are an I_STATE.
var intensional = strings.Fields("able afraid anxious aware certain confident eager hopeful keen likely possible " +
	"prepared ready reluctant sure unable unlikely willing")

func byWord(lists map[string]string) map[string]string {
	classes := map[string]string{}
	for class, list := range lists {
		for word := range strings.FieldsSeq(list) {
			classes[word] = class
		}
	}
	return classes
}

// classOf returns an event's class in TimeML.
func classOf(t *syntax.Tree, i int) string {
	switch {
	case t.IsVerb(i) && verbClasses[t.Lemma[i]] != "":
		return verbClasses[t.Lemma[i]]
	case t.IsVerb(i) || t.IsNoun(i):
		return "OCCURRENCE"
	case slices.Contains(intensional, t.Lemma[i]):
		return "I_STATE"
	}
	return "STATE"
}
