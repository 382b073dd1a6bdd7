package analysis

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/significance"
	"github.com/evoke-nlp/evoke/host/experiment"
)

// A Measure is a rate that every system gets. These are their names in [System].Measures.
const (
	Precision      = "precision"
	Recall         = "recall"
	F1             = "f1"
	MacroF1        = "macro_f1" // the mean over the types that the gold has
	Identification = "identification_f1"

	// F1 on triggers by the training count of their first word.
	Unseen   = "f1_unseen"
	Rare     = "f1_rare"
	Frequent = "f1_frequent"

	// Words with a wrong type, as a share of all words, by whether the gold type is the
	// word's global event: its commonest in training. An unseen word has none.
	GlobalErrors    = "errors_global"
	NonGlobalErrors = "errors_non_global"
	UnseenErrors    = "errors_unseen"

	// The shares of [experiment.Swaps].
	SwapKept     = "swap_kept"
	SwapFollowed = "swap_followed"
	SwapChanged  = "swap_changed"
	SwapLost     = "swap_lost"
)

// Directivity names F1 on triggers whose first word had 1, 2, 3 or more types in training.
var Directivity = []string{"f1_1_type", "f1_2_types", "f1_3_types", "f1_4_or_more_types"}

// Compared lists the measures on which systems are compared.
var Compared = slices.Concat([]string{
	F1, Unseen, Rare, Frequent,
	GlobalErrors, NonGlobalErrors, UnseenErrors,
	SwapKept, SwapFollowed, SwapChanged, SwapLost,
}, Directivity, EventMeasures, GoldTriggerMeasures)

// A seedCounts holds one seed's measures, document by document.
type seedCounts struct {
	documents int
	ratios    map[string]significance.Run
	sizes     map[string]int
	scores    score.Scores
	errors    []score.Error
}

func newSeedCounts(documents int) *seedCounts {
	return &seedCounts{documents: documents, ratios: map[string]significance.Run{}, sizes: map[string]int{}}
}

func (t *seedCounts) add(measure string, document, numerator, denominator, size int) {
	r, ok := t.ratios[measure]
	if !ok {
		r = significance.Run{Numerator: make([]float64, t.documents), Denominator: make([]float64, t.documents)}
		t.ratios[measure] = r
	}
	r.Numerator[document], r.Denominator[document] = float64(numerator), float64(denominator)
	t.sizes[measure] += size
}

func (t *seedCounts) addF1(measure string, document int, c score.Counts) {
	t.add(measure, document, 2*c.Correct, c.Gold+c.Predicted, c.Gold)
}

// addDocument counts the predictions for the document of that number.
func (t *seedCounts) addDocument(number int, gold *goldDocument, predicted []core.Trigger) {
	t.scores.Add(gold.Triggers, predicted)
	var own score.Scores
	own.Add(gold.Triggers, predicted)
	c := own.Classification
	t.add(Precision, number, c.Correct, c.Predicted, c.Gold)
	t.add(Recall, number, c.Correct, c.Gold, c.Gold)
	t.addF1(F1, number, c)
	t.addF1(Identification, number, own.Identification)

	goldIn, predictedIn := gold.group(gold.Triggers), gold.group(predicted)
	for _, measure := range append([]string{Unseen, Rare, Frequent}, Directivity...) {
		var part score.Scores
		part.Add(goldIn[measure], predictedIn[measure])
		t.addF1(measure, number, part.Classification)
	}
	wrong := gold.wrongWords(predicted)
	for _, measure := range []string{GlobalErrors, NonGlobalErrors, UnseenErrors} {
		t.add(measure, number, wrong[measure], len(gold.words), len(gold.words))
	}
}

func (t *seedCounts) addSwaps(number int, s experiment.Swaps) {
	all := s.Kept + s.Followed + s.Changed + s.Lost
	outcomes := map[string]int{SwapKept: s.Kept, SwapFollowed: s.Followed, SwapChanged: s.Changed, SwapLost: s.Lost}
	for measure, n := range outcomes {
		t.add(measure, number, n, all, all)
	}
}
