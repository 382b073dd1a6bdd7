package crf

import (
	"math"
	"strings"
	"testing"
)

// The minimum of Σ scale·(x − centre)² + l1·|x| is known: the centres, shrunk towards zero.
func TestMinimiseFindsTheLassosSolution(t *testing.T) {
	scales := []float64{1, 50, 0.1, 3}
	centres := []float64{2, -1, 4, -0.1}
	x := make([]float64, 4)
	_, _, err := minimise(t.Context(), func(x, gradient []float64) (sum float64) {
		for i, scale := range scales {
			sum, gradient[i] = sum+scale*(x[i]-centres[i])*(x[i]-centres[i]), 2*scale*(x[i]-centres[i])
		}
		return sum
	}, x, 1, 100)
	if err != nil || math.Abs(x[0]-1.5) > 1e-4 || math.Abs(x[1]+0.99) > 1e-4 || x[2] != 0 || x[3] != 0 {
		t.Errorf("got %v, %v", x, err)
	}
}

// Far from its minimum, log cosh is nearly straight. A pair from there has almost no curvature, and
// its Newton step is so long that the loss is not a number, as a CRF's is not.
func TestMinimiseRecoversFromAlmostNoCurvature(t *testing.T) {
	x := []float64{14}
	_, value, err := minimise(t.Context(), func(x, gradient []float64) float64 {
		gradient[0] = math.Tanh(x[0])
		return 1 + math.Log(math.Cosh(x[0])) + 0*math.Cosh(x[0])
	}, x, 0, 100)
	if err != nil || math.Abs(x[0]) > 1e-3 {
		t.Errorf("it stopped at %v, with the value %v: %v", x, value, err)
	}
}

func TestASearchThatFailsIsAnError(t *testing.T) {
	_, _, err := minimise(t.Context(), func(x, gradient []float64) float64 {
		gradient[0] = -2 * x[0] // uphill
		return x[0] * x[0]
	}, []float64{3}, 0, 100)
	if err == nil || !strings.Contains(err.Error(), "cannot lower the loss from 9") {
		t.Errorf("got %v", err)
	}
}
