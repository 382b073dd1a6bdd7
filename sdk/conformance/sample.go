package conformance

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

var types = core.Types{"Attack", "Die"}

// The sentences differ in length, so that padding shows. A trigger's type follows its slash,
// and an underscore joins its words.
var trainingDocuments = [][]string{
	{"Rebels attacked/Attack the town , and two men died/Die .", "Police opened_fire/Attack ."},
	{"The mayor died/Die in a café on Sunday .", "He was fired ."},
	{"Troops fired/Attack on the town , killing/Die six .", "Two men passed_away/Die"},
	{"Rebels attacked/Attack again", "The fire was out by Sunday , police said ."},
}

var freshLines = []string{
	"Troops attacked the town on Sunday , killing the mayor and two men .",
	"Zoë died 🔥",
	"Nobody knew why .",
	"Police fired on unrecognisable rebels .",
	"Six men died in the town .",
}

func trainingSample(d core.Description) (all []core.Sentence) {
	for number, lines := range trainingDocuments {
		all = append(all, document(d, number, lines...)...)
	}
	return all
}

// freshSample returns three runs without labels: two of one document with a gap between them,
// and one of another document at the very next position.
func freshSample(d core.Description) []core.Sentence {
	first, second := document(d, 0, freshLines...), document(d, 1, freshLines...)
	return slices.Concat(first[:2], first[3:4], second[4:])
}

// document makes a sentence of each line. They have labels if any line has a trigger.
func document(d core.Description, number int, lines ...string) []core.Sentence {
	sentences := make([]core.Sentence, len(lines))
	var triggers []core.Trigger
	offset := 0
	for i, line := range lines {
		var tokens []core.Token
		for field := range strings.FieldsSeq(line) {
			words, eventType, isTrigger := strings.Cut(field, "/")
			start := offset
			for word := range strings.SplitSeq(words, "_") {
				end := offset + utf8.RuneCountInString(word)
				tokens = append(tokens, core.Token{Text: word, Span: core.Span{Start: offset, End: end}})
				offset = end + 1
			}
			if isTrigger {
				triggers = append(triggers, core.Trigger{Start: start, End: offset - 1, Type: eventType})
			}
		}
		sentences[i] = core.Sentence{Document: number, Position: i, Tokens: tokens, Layers: layersOf(d, tokens)}
		if d.Context && i > 0 {
			sentences[i].Before = sentences[i-1].Tokens
			sentences[i-1].After = tokens
		}
	}
	if triggers != nil {
		types.Encode(sentences, triggers)
	}
	if d.Kind == core.KindArguments && triggers != nil {
		withGoldEvents(sentences)
	} else if d.Kind == core.KindArguments {
		withTriggers(sentences)
	}
	return sentences
}

// standIns are the values of the built-in layers. Any other has the words in lower case.
var standIns = map[string]string{
	core.LayerTag: "NN", core.LayerHead: "0", core.LayerDependency: "dep", core.LayerTime: "O",
	core.LayerEntity: "O",
}

// layersOf makes each layer that the plugin may read.
func layersOf(d core.Description, tokens []core.Token) core.Layers {
	names := slices.Clone(d.Needs)
	for _, o := range d.Options {
		names = append(names, o.Needs...)
	}
	layers := core.Layers{}
	for _, name := range names {
		layers[name] = make([]string, len(tokens))
		for i, token := range tokens {
			layers[name][i] = cmp.Or(standIns[name], strings.ToLower(token.Text))
		}
	}
	return layers
}
