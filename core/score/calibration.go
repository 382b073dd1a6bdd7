package score

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/evoke-nlp/evoke/core"
)

// A Calibration turns a model's score s into the probability that the trigger is right,
// by Platt scaling: the logistic function of Slope·logit(s) + Shift. It keeps their order.
type Calibration struct {
	Slope float64 `json:"slope"`
	Shift float64 `json:"shift"`
}

// finest is the least score, and the step between scores.
const finest = 1e-4

func logit(s float64) float64 {
	s = min(max(s, finest/2), 1-finest/2)
	return math.Log(s / (1 - s))
}

// Apply returns the calibrated score. A nil calibration changes nothing.
func (c *Calibration) Apply(s float64) float64 {
	if c == nil {
		return s
	}
	return max(finest, math.Round(1e4/(1+math.Exp(-c.Slope*logit(s)-c.Shift)))/1e4)
}

// fewestToCalibrate is how many predicted triggers a calibration needs.
const fewestToCalibrate = 20

// Calibrate fits a calibration to the predictions for some gold documents, or returns nil if they are too few.
func Calibrate(gold, predicted []core.Document) *Calibration {
	var logits, signs []float64
	for i, d := range predicted {
		right := map[core.Trigger]bool{}
		for _, t := range gold[i].Triggers {
			right[core.Trigger{Start: t.Start, End: t.End, Type: t.Type}] = true
		}
		for _, t := range d.Triggers {
			logits, signs = append(logits, logit(t.Score)), append(signs, -1)
			if right[core.Trigger{Start: t.Start, End: t.End, Type: t.Type}] {
				signs[len(signs)-1] = 1
			}
		}
	}
	if len(logits) < fewestToCalibrate {
		return nil
	}
	// x is the slope's logarithm and the shift. A weak prior keeps both near no change where the data say little.
	loss := func(x []float64) float64 {
		sum := (x[0]*x[0] + x[1]*x[1]) / 8
		for i, l := range logits {
			z := signs[i] * (math.Exp(x[0])*l + x[1])
			sum += math.Log1p(math.Exp(-math.Abs(z))) + max(0, -z)
		}
		return sum
	}
	best, err := optimize.Minimize(optimize.Problem{Func: loss}, []float64{0, 0}, nil, &optimize.NelderMead{})
	if err != nil {
		return nil
	}
	return &Calibration{math.Exp(best.X[0]), best.X[1]}
}
