package crf

import "math"

const (
	// expSteps is how many powers of two, between one whole power and the next, are in a table.
	expSteps = 256
	// expFloor keeps products of a few exponentials from underflowing.
	expFloor = -300
)

var expTable = func() (table [expSteps]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / expSteps))
	}
	return table
}()

// exponentiate sets out[i] to exp(in[i] − top), with the exponent held between expFloor
// and 0. It agrees with math.Exp to 13 digits, in a fraction of the time, which would
// otherwise be the largest part of training.
func exponentiate(out, in []float64, top float64) {
	const rounder = 3 << 51 // adding it leaves a whole number in the lowest bits
	out = out[:len(in)]
	for i, x := range in {
		x -= top
		if x < expFloor {
			x = expFloor
		} else if x > 0 {
			x = 0
		}
		rounded := float64(x*(expSteps/math.Ln2)) + rounder
		steps := math.Float64bits(rounded)
		r := x - (rounded-rounder)*(math.Ln2/expSteps) // what the steps leave of x
		power := math.Float64frombits(expTable[steps%expSteps] + steps/expSteps<<52)
		out[i] = power * (1 + r + r*r*(1./2+r*(1./6+r*(1./24))))
	}
}
