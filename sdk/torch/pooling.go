package torch

// TwoSidedMax replaces each row of t [N, D], whose rows are sequences of the lengths, by
// the element-wise maximum of its sequence's rows up to and including it, plus the
// maximum of those after it, which is zero if there are none. If inclusive, the row
// counts on both sides.
func (t Tensor) TwoSidedMax(lengths []int, inclusive bool) Tensor {
	if t.needsNoGradient() {
		return Call("evoke::two_sided_max", t, lengths, inclusive)
	}
	// Reversing each sequence turns the maxima to the right into maxima to the left.
	var reversed, after []int
	var hasAfter []float32
	for _, n := range lengths {
		last := len(reversed) + n - 1
		for i := range n {
			reversed = append(reversed, last-i)
			switch {
			case inclusive:
				after = append(after, last-i)
				hasAfter = append(hasAfter, 1)
			case i+1 < n:
				after = append(after, last-i-1)
				hasAfter = append(hasAfter, 1)
			default:
				after = append(after, last)
				hasAfter = append(hasAfter, 0)
			}
		}
	}
	device := t.Device()
	sequences := NewSequences(lengths, device)
	left := t.RunningMax(sequences)
	right := t.Rows(FromInts(reversed).To(device)).RunningMax(sequences).Rows(FromInts(after).To(device))
	return Call("addcmul", left, right, FromFloats(hasAfter, len(hasAfter), 1).To(device))
}
