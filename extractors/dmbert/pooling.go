package dmbert

import "github.com/evoke-nlp/evoke/sdk/torch"

// pool is the dynamic multi-pooling of Eq. (1) of Li et al. (2021). h is [P, H], for
// the P pieces of sentences of the given lengths. Each row becomes the maximum of its
// sentence's rows up to and including it, plus the maximum of those after it, which
// is zero if there are none. If inclusive, the row counts on both sides.
func pool(h torch.Tensor, lengths []int, inclusive bool) torch.Tensor {
	// Reversing each sentence turns the maxima to the right into maxima to the left.
	var reversed, after []int
	var hasAfter []float32
	for _, n := range lengths {
		last := len(reversed) + n - 1
		for i := range n {
			reversed = append(reversed, last-i)
			switch {
			case inclusive:
				after, hasAfter = append(after, last-i), append(hasAfter, 1)
			case i+1 < n:
				after, hasAfter = append(after, last-i-1), append(hasAfter, 1)
			default:
				after, hasAfter = append(after, last), append(hasAfter, 0)
			}
		}
	}
	device := h.Device()
	sentences := torch.NewSequences(lengths, device)
	left := h.RunningMax(sentences)
	right := h.Rows(torch.FromInts(reversed).To(device)).RunningMax(sentences).Rows(torch.FromInts(after).To(device))
	return torch.Call("addcmul", left, right, torch.FromFloats(hasAfter, len(hasAfter), 1).To(device))
}
