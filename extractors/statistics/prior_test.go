package statistics

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// sentence labels each word that ends in * as a trigger.
func sentence(document int, text string) core.Sentence {
	s := core.Sentence{Document: document}
	for word := range strings.FieldsSeq(text) {
		label := core.Outside
		if strings.HasSuffix(word, "*") {
			label = core.Begin(1)
		}
		s.Tokens = append(s.Tokens, core.Token{Text: strings.TrimSuffix(word, "*")})
		s.Labels = append(s.Labels, label)
	}
	return s
}

func fitPrior(t *testing.T, sentences ...core.Sentence) *statistics {
	t.Helper()
	options := map[string]any{"features": "prior", "lowercase": true, "prior_weight": 0.5, "prior_discount": 0.0}
	x, err := sdk.Configure[statistics](options)
	if err == nil {
		err = x.Fit(t.Context(), core.Setting{Types: core.Types{"A"}}, &core.TrainingSet{Sentences: sentences})
	}
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// wantChances checks each word's probability of being a trigger, and that its row says nothing else.
func wantChances(t *testing.T, x *statistics, s core.Sentence, chances ...float64) {
	t.Helper()
	block, err := x.Extract(t.Context(), &core.Batch{Sentences: []core.Sentence{s}})
	if err != nil {
		t.Fatal(err)
	}
	var want []float32
	for _, p := range chances {
		want = append(want, float32(math.Log(1-p)/2), float32(math.Log(p)/2), float32(math.Log(p)/2))
	}
	if diff := cmp.Diff(want, block.Values, cmpopts.EquateApprox(0, 1e-6)); diff != "" || !block.Prior {
		t.Errorf("prior is %v; %s", block.Prior, diff)
	}
}

func unlabelled(text string) core.Sentence { return core.Sentence{Tokens: sentence(0, text).Tokens} }

func TestThePriorBacksOffFromTheWordToItsStemItsEndingAndAllWords(t *testing.T) {
	x := fitPrior(t, sentence(0, "the the the Attacked* attacks* убийство*"), sentence(1, "attacks attacks attacks"))
	// The four words are triggers 0, 1, 1/4 and 1 of the time, and two of them start with "attac".
	const (
		all = (2.25 + 0.5) / (4 + 1)
		// The estimates for three endings.
		ked = (1 + 5*all) / (1 + 5)
		cks = (0.25 + 5*all) / (1 + 5)
		the = 5 * all / (1 + 5)
	)
	attac := func(ending float64) float64 { return (1.25 + 2*ending) / (2 + 2) }
	wantChances(t, x, unlabelled("ATTACKS attacked attacking"),
		(1+2*attac(cks))/(4+2), (1+2*attac(ked))/(1+2), attac(all))
	wantChances(t, x, unlabelled("kicked atta a the"), ked, all, all, 2*(2*the/(1+2))/(3+2))
	wantChances(t, x, unlabelled("убийца убийства родство"), all, (1+2*all)/(1+2), ked)
}

func TestATrainingWordsPriorLeavesOutItsOwnDocument(t *testing.T) {
	own := sentence(0, "attacked*")
	const all = (1.5 + 0.5) / (3 + 1)
	wantChances(t, fitPrior(t, own, sentence(1, "attacks* attacks the")), own, (0.5+2*all)/(1+2))
}

func TestAnUpdateReachesThePrior(t *testing.T) {
	x := fitPrior(t, sentence(0, "the attack*"))
	wantChances(t, x, unlabelled("perished"), 0.5)
	if err := x.Update(t.Context(), []core.Sentence{sentence(1, "perishes*")}); err != nil {
		t.Fatal(err)
	}
	wantChances(t, x, unlabelled("perished"), (1+2*2.5/4)/(1+2))
}

func TestTheDiscountFavoursRareTypes(t *testing.T) {
	x := fitPrior(t, sentence(0, "the the the attack*"))
	x.PriorWeight = 2
	x.Discount = 0.25
	block, err := x.Extract(t.Context(), &core.Batch{Sentences: []core.Sentence{unlabelled("unseen")}})
	// Half of the distinct words are triggers, but only (1 + ½) / (4 + 1) of the running ones.
	want := 2 * 0.25 * math.Log(0.7/0.3)
	if err != nil || math.Abs(float64(block.Values[1]-block.Values[0])-want) > 1e-6 {
		t.Errorf("got %v and %v, want a lead of %v", block, err, want)
	}
}
