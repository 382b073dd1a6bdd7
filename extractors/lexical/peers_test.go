//go:build peers

package lexical

import (
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/annotators/spacy"
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/wire"
)

func TestFeaturesOfSpacysParses(t *testing.T) {
	command, err := spacy.Plugin.Command(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	process, err := wire.Start(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = process.Close() }()
	if err := process.Configure(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	annotated := func(s core.Sentence) core.Sentence {
		s.Layers = nil
		if s.Layers, err = process.Annotate(t.Context(), &core.Batch{Sentences: []core.Sentence{s}}); err != nil {
			t.Fatal(err)
		}
		return s
	}
	for _, e := range examples {
		e.check(t, configured(t, syntactic...), annotated(e.sentence()))
	}
	// Evoke splits "didn't" and "U.S." in ways that spaCy was not trained on.
	raw := segment.Sentences(core.Document{Text: "The U.S. Army's generals didn't resign."})[0]
	e := example{want: map[string]string{"resign": "negation=not subject_determiner=GENITIVE", "didn": "tag=VBD"}}
	e.check(t, configured(t, syntactic...), annotated(raw))
}

func TestFeaturesFromWordNet(t *testing.T) {
	e := examples[len(examples)-1]
	s := e.sentence()
	s.Labels[len(s.Labels)-1] = core.Begin(1) // "investigations" is the only event
	x := configured(t, "morphology", "wordnet")
	if err := x.Fit(t.Context(), core.Setting{}, &core.TrainingSet{Sentences: []core.Sentence{s}}); err != nil {
		t.Fatal(err)
	}
	roots := x.state.Lexicon.Roots
	work := slices.IndexFunc(roots, func(root string) bool { return strings.HasPrefix(root, "work.n") })
	if len(roots) != 10 || work < 0 {
		t.Fatalf("the roots are %v", roots)
	}
	e.want = map[string]string{
		"investigations": "stem=investigation root_verb=investigate under=" + roots[work],
		"did":            "stem=do !under=" + roots[work],
	}
	e.check(t, x, s)
	for word, want := range map[string]string{
		"ran/VBD":        "run run",
		"hoped/VBD":      "hope hope",
		"stopped/VBN":    "stop stop",
		"Women/NNS":      "woman ",
		"loss/NN":        "loss ",
		"destruction/NN": "destruction destroy",
	} {
		word, tag, _ := strings.Cut(word, "/")
		if stem, verb := x.state.Lexicon.Stem(word, tag); stem+" "+verb != want {
			t.Errorf("%s gives %q and %q, want %q", word, stem, verb, want)
		}
	}
}
