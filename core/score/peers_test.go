//go:build peers

package score_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/internal/peer"
)

// readLabels writes sentences of labels as a column file, and reads that.
func readLabels(t *testing.T, sentences [][]string) []core.Document {
	t.Helper()
	var file strings.Builder
	for _, s := range sentences {
		file.WriteString("w " + strings.Join(s, "\nw ") + "\n\n")
	}
	options := corpus.Options{Format: "columns", Stdin: strings.NewReader(file.String())}
	docs, err := corpus.Read(t.Context(), options, corpus.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

// The sequences are random, so many are not well formed. They go through the column reader.
func TestScoresEqualSeqeval(t *testing.T) {
	labels := strings.Fields("O O O B-A I-A B-Be-Born I-Be-Born E-A S-A")
	random := rand.New(rand.NewPCG(1, 2))
	cases := make([][2][][]string, 300) // the gold and the predicted labels of some sentences
	for i := range cases {
		kinds := len(labels) - 2*(i%2) // every other case is plain B-I-O
		for s := range 1 + random.IntN(6) {
			var gold, predicted []string
			for w := range 1 + random.IntN(10) {
				gold = append(gold, labels[random.IntN(kinds)])
				predicted = append(predicted, labels[random.IntN(kinds)])
				if random.IntN(3) > 0 {
					predicted[w] = gold[w]
				}
			}
			if s == 0 {
				gold[0] = "B-A"
			}
			cases[i][0] = append(cases[i][0], gold)
			cases[i][1] = append(cases[i][1], predicted)
		}
	}
	var want [][3]float64
	peer.Run(t, cases, &want, "sequences.py")
	for i, pair := range cases {
		c := score.Documents(readLabels(t, pair[0]), readLabels(t, pair[1])).Classification
		if math.Abs(c.Precision()-want[i][0])+math.Abs(c.Recall()-want[i][1])+math.Abs(c.F1()-want[i][2]) > 1e-12 {
			t.Errorf("%q: %+v, want %v", pair, c, want[i])
		}
	}
}
