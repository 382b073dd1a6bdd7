package label

import (
	"encoding/json"
	"math"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A round is what one model made of the random sample, also of sentences that were still unread. So
// every model can be scored on the whole sample as that grows, without being kept.
type round struct {
	Labelled  int                       `json:"labelled"`
	Predicted map[uint64][]core.Trigger `json:"predicted"`
}

func (s *Session) readCurve() {
	data, _ := os.ReadFile(s.folder.path(curveFile))
	if json.Unmarshal(data, &s.rounds) != nil { // there is none yet; the next model starts one
		s.rounds = nil
	}
}

func (s *Session) addRound(labelled int, aside []*sentence) error {
	r := round{labelled, map[uint64][]core.Trigger{}}
	for _, sentence := range aside {
		r.Predicted[sentence.key] = sentence.predicted
	}
	s.rounds = append(slices.DeleteFunc(s.rounds, func(r round) bool { return r.Labelled >= labelled }), r)
	data, err := json.Marshal(s.rounds)
	if err != nil {
		return err
	}
	return s.folder.write(curveFile, data)
}

// A Point is a model's classification F1 on the random sample. The first is that of the list alone.
type Point struct {
	// Labelled counts the sentences that had been labelled, those of the sample too.
	Labelled int     `json:"labelled"`
	F1       float64 `json:"f1"`
	// Low and High bound a rough 95% interval.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Triggers counts the gold ones that it is scored on.
	Triggers int `json:"triggers"`
}

func (s *Session) curve() []Point {
	scores := make([]score.Scores, 1+len(s.rounds))
	for _, d := range s.folder.documents(devFile) {
		scores[0].Add(d.Triggers, s.findListed(d.Text, segment.Tokens(d)))
		key := keyOf(d.Text, s.options.Seed)
		for i, r := range s.rounds {
			if predicted, has := r.Predicted[key]; has {
				scores[1+i].Add(d.Triggers, predicted)
			}
		}
	}
	points := []Point{pointOf(0, scores[0].Classification)}
	for i, r := range s.rounds {
		points = append(points, pointOf(r.Labelled, scores[1+i].Classification))
	}
	return slices.DeleteFunc(points, func(p Point) bool { return p.Triggers == 0 })
}

// pointOf takes Wilson's interval for the Jaccard index J, which is a proportion, and maps it to F1 = 2J / (1 + J).
func pointOf(labelled int, c score.Counts) Point {
	const z = 1.96
	n, right := float64(c.Gold+c.Predicted-c.Correct), float64(c.Correct)
	centre := (right + z*z/2) / (n + z*z)
	radius := z / (n + z*z) * math.Sqrt(right*(n-right)/max(n, 1)+z*z/4)
	toF1 := func(jaccard float64) float64 { return 2 * jaccard / (1 + jaccard) }
	return Point{labelled, c.F1(), toF1(max(0, centre-radius)), toF1(min(1, centre+radius)), c.Gold}
}
