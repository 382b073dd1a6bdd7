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

// The sequences are random, so many are not well formed. They go through the column reader.
func TestScoresEqualSeqeval(t *testing.T) {
	labels := strings.Fields("O O O B-A I-A B-Be-Born I-Be-Born E-A S-A")
	random, cases := rand.New(rand.NewPCG(1, 2)), make([][2][][]string, 300)
	for i := range cases {
		kinds := len(labels) - 2*(i%2) // every other case is plain B-I-O
		for s := range 1 + random.IntN(6) {
			gold, predicted := []string{}, []string{}
			for w := range 1 + random.IntN(10) {
				gold, predicted = append(gold, labels[random.IntN(kinds)]), append(predicted, labels[random.IntN(kinds)])
				if random.IntN(3) > 0 {
					predicted[w] = gold[w]
				}
			}
			if s == 0 {
				gold[0] = "B-A"
			}
			cases[i][0], cases[i][1] = append(cases[i][0], gold), append(cases[i][1], predicted)
		}
	}
	var want [][3]float64
	peer.Run(t, cases, &want, "sequences.py")
	for i, pair := range cases {
		var sides [2][]core.Document
		for side, sentences := range pair {
			var file strings.Builder
			for _, s := range sentences {
				file.WriteString("w " + strings.Join(s, "\nw ") + "\n\n")
			}
			var err error
			if sides[side], err = corpus.Read(t.Context(), corpus.Options{Format: "columns", Stdin: strings.NewReader(file.String())}, corpus.Stdin); err != nil {
				t.Fatal(err)
			}
		}
		c := score.Documents(sides[0], sides[1]).Classification
		if math.Abs(c.Precision()-want[i][0])+math.Abs(c.Recall()-want[i][1])+math.Abs(c.F1()-want[i][2]) > 1e-12 {
			t.Errorf("%q: %+v, want %v", pair, c, want[i])
		}
	}
}
