// Package lexical is a semantic extractor of named features: those of STEP (Bethard
// and Martin, 2006), class by class, and word shape.
package lexical

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/wordnet"
)

// Plugin is the plugin "lexical".
var Plugin = sdk.Semantic[lexical]{
	Name: "lexical", Version: "1", Seedless: true,
	Doc: "a word's text, affixes and shape, and STEP's features from its parse and from WordNet",
	// The word clusters start at random.
	Variants: []core.Variant{{Option: "word_class", Value: "true", Seeded: true}},
}

type lexical struct {
	Text          bool `toml:"text" default:"true" help:"the word itself"`
	Neighbours    int  `toml:"neighbours" default:"2" min:"0" max:"9" help:"with text: also use this many words on each side"`
	Lowercase     bool `toml:"lowercase" default:"true" help:"put text and affixes in lower case"`
	Affix         bool `toml:"affix" default:"true" help:"the first and last characters, and the nominalisation suffix"`
	ShortestAffix int  `toml:"shortest_affix" default:"2" min:"1" max:"4" help:"with affix: the length of the shortest prefix and suffix, in characters; the longest have 4"`
	Shape         bool `toml:"shape" default:"true" help:"the pattern of capitals, small letters and digits"`

	Morphology bool `toml:"morphology" needs:"tag" help:"the stem and the root verb, from WordNet"`
	RootVerb   bool `toml:"root_verb" default:"true" help:"with morphology: include the root verb; if false, only the stem is used"`
	WordClass  bool `toml:"word_class" needs:"tag,lemma,head,dependency" help:"the part of speech, the chunk and the word cluster"`
	Clusters   int  `toml:"clusters" default:"64" min:"0" max:"1024" help:"with word_class: how many clusters of verbs, and of nouns; 0 for none"`
	Governing  bool `toml:"governing" needs:"tag,lemma,head,dependency" help:"the light verb, and the determiner types of the word's phrase and of its subject"`
	Determiner bool `toml:"determiner" default:"true" help:"with governing: include the determiner type of the word's own phrase"`
	Temporal   bool `toml:"temporal" needs:"tag,lemma,head,dependency,time" help:"the time chunk, the temporal preposition and the modifying time expression"`
	Negation   bool `toml:"negation" needs:"tag,lemma,head,dependency" help:"the negative particle that modifies the word"`
	WordNet    bool `toml:"wordnet" help:"which of the chosen WordNet roots the word falls under"`
	Roots      int  `toml:"roots" default:"10" min:"1" max:"64" help:"with wordnet: how many roots are chosen on the training set"`

	Bigrams      bool `toml:"bigrams" needs:"tag,lemma" help:"the lemma, the parts of speech within two words, and the pairs of neighbouring words and parts of speech there"`
	Dependencies bool `toml:"dependencies" needs:"tag,lemma,head,dependency" help:"the word's head and its dependents, with their relations"`
	Entities     bool `toml:"entities" needs:"tag,lemma,head,dependency,entity" help:"the types of the entities that depend on the word, and of the nearest in the sentence and in the parse"`
	Synonyms     bool `toml:"synonyms" needs:"tag,lemma" help:"the WordNet synset of a noun's or a verb's first sense"`

	WordNetFolder string `toml:"wordnet_folder" path:"folder" help:"WordNet 3's database files; if empty, they are found or installed"`

	state state
}

// state is what a model keeps, so that it needs no WordNet.
type state struct {
	Lexicon *wordnet.Lexicon `json:"lexicon,omitempty"`
	// Verbs and Nouns give lemmas their clusters.
	Verbs map[string]int `json:"verbs,omitempty"`
	Nouns map[string]int `json:"nouns,omitempty"`
	// NounSenses and VerbSenses give lemmas their first synsets.
	NounSenses map[string]string `json:"noun_senses,omitempty"`
	VerbSenses map[string]string `json:"verb_senses,omitempty"`
}

const stateFile = "lexicon.json"

func (x *lexical) usesWordNet() bool { return x.Morphology || x.WordNet || x.Synonyms }

func (x *lexical) Prepare(ctx context.Context) error {
	if !x.usesWordNet() {
		return nil
	}
	dir, err := wordnet.Find(ctx, x.WordNetFolder)
	if err == nil {
		core.Say(ctx, "found WordNet in %s", dir)
	}
	return err
}

func (x *lexical) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	if x.WordClass && x.Clusters > 0 {
		pairs, err := verbsAndObjects(set.Sentences, set.Unlabelled)
		if err != nil {
			return err
		}
		x.state.Verbs, x.state.Nouns = cocluster(pairs, x.Clusters, setting.Seed)
		core.Say(ctx, "clustered %d verbs and %d nouns, from %d direct objects",
			len(x.state.Verbs), len(x.state.Nouns), len(pairs))
	}
	if !x.usesWordNet() {
		return nil
	}
	db, err := wordnet.Open(ctx, x.WordNetFolder)
	if err != nil {
		return err
	}
	x.state.Lexicon = db.Lexicon
	if x.WordNet {
		db.ChooseRoots(countEvents(set.Sentences), x.Roots)
		core.Say(ctx, "the WordNet roots are %s", strings.Join(db.Roots, ", "))
	}
	if x.Synonyms {
		return x.state.readFirstSenses(db)
	}
	return nil
}

// countEvents counts how often each word occurs, and how often in a trigger.
func countEvents(sentences []core.Sentence) map[string]wordnet.Count {
	counts := map[string]wordnet.Count{}
	for _, s := range sentences {
		for i, token := range s.Tokens {
			if s.Ignores(i) {
				continue
			}
			c := counts[token.Text]
			c.All++
			if s.Labels[i] != core.Outside {
				c.Events++
			}
			counts[token.Text] = c
		}
	}
	return counts
}

func (x *lexical) Save(_ context.Context, dir string) error {
	return sdk.SaveJSON(filepath.Join(dir, stateFile), x.state)
}

func (x *lexical) Load(_ context.Context, _ core.Setting, dir string) error {
	return sdk.LoadJSON(filepath.Join(dir, stateFile), &x.state)
}

func (x *lexical) Extract(_ context.Context, s sdk.Sentence, out *sdk.Features) error {
	x.surface(s, out)
	for i, token := range s.Tokens {
		if x.Morphology {
			stem, verb := x.state.Lexicon.Stem(token.Text, s.Layers[core.LayerTag][i])
			out.Set(i, "stem", stem)
			if x.RootVerb {
				setIfAny(out, i, "root_verb", verb)
			}
		}
	}
	if x.Bigrams {
		bigrams(s, out)
	}
	if x.Synonyms {
		x.state.synonyms(s, out)
	}
	if !x.WordClass && !x.Governing && !x.Temporal && !x.Negation && !x.Dependencies && !x.Entities {
		return nil
	}
	p, err := newParse(s)
	if err != nil {
		return err
	}
	for i := range s.Tokens {
		x.fromParse(p, i, out)
	}
	if x.Dependencies {
		dependencies(p.Tree, out)
	}
	if x.Entities {
		entities(p.Tree, syntax.EntityTypes(s), out)
	}
	return nil
}

func (x *lexical) fromParse(p *parse, i int, out *sdk.Features) {
	if x.WordClass {
		out.Set(i, "tag", p.Tag[i])
		out.Set(i, "chunk", p.chunk(i))
		if cluster, ok := x.state.Verbs[p.Lemma[i]]; ok && p.IsVerb(i) {
			out.Set(i, "verb_cluster", strconv.Itoa(cluster))
		} else if cluster, ok := x.state.Nouns[p.Lemma[i]]; ok && p.IsNoun(i) {
			out.Set(i, "noun_cluster", strconv.Itoa(cluster))
		}
	}
	if x.Governing {
		setIfAny(out, i, "light_verb", p.lightVerb(i))
		setIfAny(out, i, "subject_determiner", p.subjectDeterminer(i))
		if x.Determiner {
			setIfAny(out, i, "determiner", p.determiner(i))
		}
	}
	if x.Temporal {
		out.Set(i, "time_chunk", p.time[i])
		setIfAny(out, i, "temporal_preposition", p.temporalPreposition(i))
		setIfAny(out, i, "time_modifier", p.timeModifier(i))
	}
	if x.Negation {
		setIfAny(out, i, "negation", p.negation(i))
	}
}

func setIfAny(out *sdk.Features, word int, key, value string) {
	if value != "" {
		out.Set(word, key, value)
	}
}
