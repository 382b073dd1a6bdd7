package lexical

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// An example is a sentence with each word as text/tag/lemma/head/relation[/time], and
// the features that some of its words must have or, after "!", must lack.
type example struct {
	parsed string
	want   map[string]string
}

// The first seven are from Bethard and Martin (2006).
var examples = []example{
	{
		"They/PRP/they/2/nsubj may/MD/may/2/aux be/VB/be/2/ROOT ready/JJ/ready/2/acomp",
		map[string]string{"ready": "light_verb=be", "may": "chunk=B-VP", "be": "chunk=I-VP"},
	},
	{
		"We/PRP/we/1/nsubj make/VBP/make/1/ROOT an/DT/an/3/det offer/NN/offer/1/dobj",
		map[string]string{"offer": "light_verb=make determiner=an chunk=I-NP", "We": "!light_verb=make"},
	},
	{
		"It/PRP/it/1/nsubj cost/VBD/cost/1/ROOT a/DT/a/3/quantmod million/CD/million/4/nummod " +
			"dollars/NNS/dollar/1/dobj",
		map[string]string{"dollars": "determiner=CARDINAL", "a": "chunk=B-NP"},
	},
	{
		"Bush/NNP/bush/3/poss 's/POS/'s/0/case real/JJ/real/3/amod " +
			"objectives/NNS/objective/4/nsubj changed/VBD/change/4/ROOT",
		map[string]string{"objectives": "determiner=GENITIVE", "'s": "chunk=I-NP"},
	},
	{
		"Cats/NNS/cat/1/nsubj have/VBP/have/1/ROOT fur/NN/fur/1/dobj",
		map[string]string{"have": "subject_determiner=BARE_PLURAL", "fur": "determiner=BARE_SINGULAR"},
	},
	{
		"The/DT/the/1/det cat/NN/cat/2/nsubj has/VBZ/have/2/ROOT fur/NN/fur/2/dobj",
		map[string]string{"has": "subject_determiner=the"},
	},
	{
		"He/PRP/he/1/nsubj ran/VBD/run/1/ROOT the/DT/the/3/det race/NN/race/1/dobj " +
			"in/IN/in/1/prep an/DT/an/6/det/B hour/NN/hour/4/pobj/I",
		map[string]string{
			"ran": "time_modifier=in time_chunk=O", "in": "chunk=B-PP",
			"an": "time_chunk=B", "hour": "time_chunk=I",
		},
	},
	{
		"Smith/NNP/smith/3/nsubj did/VBD/do/3/aux not/RB/not/3/neg resign/VB/resign/3/ROOT " +
			"yesterday/NN/yesterday/3/npadvmod/B after/IN/after/3/prep " +
			"the/DT/the/7/det investigations/NNS/investigation/5/pobj",
		map[string]string{
			"resign": "negation=not time_modifier=ADVERBIAL subject_determiner=PROPER_NOUN " +
				"tag=VB !temporal_preposition=after",
			"investigations": "temporal_preposition=after nominalisation=ion prefix3=inv suffix4=ions",
		},
	},
}

func (e example) sentence() core.Sentence {
	s := core.Sentence{Layers: core.Layers{}}
	layers := []string{core.LayerTag, core.LayerLemma, core.LayerHead, core.LayerDependency, core.LayerTime}
	at := 0
	for word := range strings.FieldsSeq(e.parsed) {
		parts := strings.Split(word+"/O", "/")
		s.Tokens = append(s.Tokens, core.Token{Text: parts[0], Span: core.Span{Start: at, End: at + len(parts[0])}})
		s.Labels = append(s.Labels, core.Outside)
		at += len(parts[0]) + 1
		for i, layer := range layers {
			s.Layers[layer] = append(s.Layers[layer], parts[i+1])
		}
	}
	return s
}

func (e example) check(t *testing.T, x *lexical, s core.Sentence) {
	t.Helper()
	features, err := sdk.FeaturesOf(t.Context(), x, s)
	if err != nil {
		t.Fatal(err)
	}
	for word, names := range e.want {
		got := features[slices.IndexFunc(s.Tokens, func(token core.Token) bool { return token.Text == word })]
		for name := range strings.FieldsSeq(names) {
			if name, absent := strings.CutPrefix(name, "!"); (got[name] == 0) != absent {
				t.Errorf("%q, for %s: got %q", word, name, slices.Sorted(maps.Keys(got)))
			}
		}
	}
}

func configured(t *testing.T, switches ...string) *lexical {
	options := map[string]any{}
	for _, name := range switches {
		options[name] = true
	}
	x, err := sdk.Configure[lexical](options)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

var syntactic = []string{"word_class", "governing", "temporal", "negation"}

func TestFeaturesOfGivenParses(t *testing.T) {
	for _, e := range examples {
		e.check(t, configured(t, syntactic...), e.sentence())
	}
}

func TestSurfaceFeatures(t *testing.T) {
	s := core.Sentence{Tokens: []core.Token{{Text: "Éts"}, {Text: "COVID-19s"}}}
	features, _ := sdk.FeaturesOf(t.Context(), configured(t), s)
	const want = "prefix2=ét prefix3=éts prefix4=éts shape=Xx suffix2=ts suffix3=éts suffix4=éts " +
		"word+1=covid-19s word+2= word-1= word-2= word=éts"
	if got := strings.Join(slices.Sorted(maps.Keys(features[0])), " "); got != want || features[1]["shape=X-dx"] != 1 {
		t.Errorf("got %s and %v", got, features[1])
	}
}

func TestClustersFindPlantedGroups(t *testing.T) {
	var pairs [][2]string
	for group := range 4 {
		for i := range 25 {
			if i%6 != 0 { // not every verb takes every noun of its group
				pairs = append(pairs, [2]string{fmt.Sprint(group, "verb", i/5), fmt.Sprint(group, "noun", i%5)})
			}
		}
	}
	verbs, nouns := cocluster(pairs, 4, 1)
	for _, clusters := range []map[string]int{verbs, nouns} {
		for a := range clusters {
			for b := range clusters {
				if (a[0] == b[0]) != (clusters[a] == clusters[b]) {
					t.Fatalf("got %v", clusters)
				}
			}
		}
	}
	if len(verbs) != 20 || len(nouns) != 20 {
		t.Errorf("got %v and %v", verbs, nouns)
	}
}

func TestFeaturesOfNeighboursDependentsAndEntities(t *testing.T) {
	e := example{
		"Smith/NNP/smith/1/nsubj left/VBD/leave/1/ROOT the/DT/the/4/det old/JJ/old/4/amod " +
			"camp/NN/camp/1/dobj near/IN/near/4/prep Homs/NNP/homs/5/pobj",
		map[string]string{
			"left": "lemma=leave tag-1=NNP tag+2=JJ !tag-2=NNP dependent_relation=dobj nearest_entity=PERSON",
			"camp": "relation=dobj nearest_entity=GPE",
			"the":  "nearest_entity=PERSON nearest_entity_in_parse=PERSON",
			"near": "nearest_entity_in_parse=GPE",
		},
	}
	s := e.sentence()
	s.Layers[core.LayerEntity] = strings.Fields("B-PERSON O O O O O B-GPE")
	x := configured(t, "bigrams", "dependencies", "entities")
	e.check(t, x, s)
	features, _ := sdk.FeaturesOf(t.Context(), x, s)
	for _, name := range []string{"words-1=smith left", "tags+1=DT JJ", "dependent_entity=nsubj PERSON"} {
		if features[1][name] == 0 {
			t.Errorf("left lacks %q", name)
		}
	}
}
