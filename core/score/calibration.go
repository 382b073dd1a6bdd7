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
	// Ceiling, unless zero, is the highest score: the most that the number of dev triggers can justify.
	Ceiling float64 `json:"ceiling,omitempty"`
}

// resolution is the lowest score, and the step between scores.
const resolution = 1e-4

func logit(s float64) float64 {
	s = min(max(s, resolution/2), 1-resolution/2)
	return math.Log(s / (1 - s))
}

// Apply returns the calibrated score. A nil calibration changes nothing.
func (c *Calibration) Apply(s float64) float64 {
	if c == nil {
		return s
	}
	probability := 1 / (1 + math.Exp(-c.Slope*logit(s)-c.Shift))
	if c.Ceiling > 0 {
		probability = min(probability, c.Ceiling)
	}
	return max(resolution, math.Round(1e4*probability)/1e4)
}

// fewestToCalibrate is how many predicted triggers a calibration needs.
const fewestToCalibrate = 20

// Calibrate fits a calibration to the predictions for some gold documents, or returns nil if they are too few.
func Calibrate(gold, predicted []core.Document) *Calibration {
	right, wrong := logitsByOutcome(gold, predicted)
	if len(right)+len(wrong) < fewestToCalibrate {
		return nil
	}
	// The targets are Platt's: a little short of 1 and 0, by Laplace's rule of succession.
	// So a dev set with no mistake does not make every score 1.
	high := float64(len(right)+1) / float64(len(right)+2)
	low := 1 / float64(len(wrong)+2)
	// x is the slope's logarithm and the shift. A weak prior keeps both near no change where the data say little.
	loss := func(x []float64) float64 {
		sum := (x[0]*x[0] + x[1]*x[1]) / 8
		for _, l := range right {
			sum += crossEntropy(math.Exp(x[0])*l+x[1], high)
		}
		for _, l := range wrong {
			sum += crossEntropy(math.Exp(x[0])*l+x[1], low)
		}
		return sum
	}
	best, err := optimize.Minimize(optimize.Problem{Func: loss}, []float64{0, 0}, nil, &optimize.NelderMead{})
	if err != nil {
		return nil
	}
	return &Calibration{Slope: math.Exp(best.X[0]), Shift: best.X[1], Ceiling: min(high, 1-resolution)}
}

// crossEntropy is that of a logit with a target probability.
func crossEntropy(logit, target float64) float64 {
	return math.Log1p(math.Exp(-math.Abs(logit))) + max(0, logit) - target*logit
}

// logitsByOutcome returns the logits of the scores of the right predictions, and of the wrong ones.
func logitsByOutcome(gold, predicted []core.Document) (right, wrong []float64) {
	type key struct {
		start, end int
		eventType  string
	}
	for i, d := range predicted {
		isGold := map[key]bool{}
		for _, t := range gold[i].Triggers {
			isGold[key{t.Start, t.End, t.Type}] = true
		}
		for _, t := range d.Triggers {
			if isGold[key{t.Start, t.End, t.Type}] {
				right = append(right, logit(t.Score))
			} else {
				wrong = append(wrong, logit(t.Score))
			}
		}
	}
	return right, wrong
}
