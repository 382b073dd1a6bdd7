package score

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func TestCalibrationUndoesAKnownOverconfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	gold := make([]core.Document, 1)
	predicted := make([]core.Document, 1)
	for i := range 20000 {
		truth := 1 + random.NormFloat64() // the odds that the trigger is right, as a logit
		trigger := core.Trigger{Start: i, End: i + 1, Type: "A"}
		if random.Float64() < 1/(1+math.Exp(-truth)) {
			gold[0].Triggers = append(gold[0].Triggers, trigger)
		} else if i%2 == 0 {
			gold[0].Triggers = append(gold[0].Triggers, core.Trigger{Start: i, End: i + 1, Type: "B"})
		}
		trigger.Score = 1 / (1 + math.Exp(-2*truth-1))
		predicted[0].Triggers = append(predicted[0].Triggers, trigger)
	}
	c := Calibrate(gold, predicted)
	if math.Abs(c.Slope-0.5) > 0.03 || math.Abs(c.Shift+0.5) > 0.07 {
		t.Errorf("got %+v, want a slope of 0.5 and a shift of -0.5", c)
	}
	if got := c.Apply(1 / (1 + math.Exp(-2*math.Log(9)-1))); math.Abs(got-0.9) > 0.015 {
		t.Errorf("what is right nine times in ten gets %v", got)
	}

	// With no mistake to learn from, it stays finite, and with too few triggers there is none.
	predicted[0].Triggers = predicted[0].Triggers[:30]
	if c := Calibrate(predicted, predicted); c.Apply(0.5) < 0.5 || c.Apply(0.5) > 0.999 || c.Apply(0) <= 0 {
		t.Errorf("got %+v", c)
	}
	if top := Calibrate(predicted, predicted).Apply(1); top > 0.97 || top < 0.9 {
		t.Errorf("after 30 right triggers the highest score is %v, not about 31/32", top)
	}
	predicted[0].Triggers = predicted[0].Triggers[:5]
	if Calibrate(gold, predicted) != nil {
		t.Error("five triggers gave a calibration")
	}
}
