package torch

import "slices"

// Sequences says how the rows of a matrix, with no padding, divide into sequences.
// It holds tensors, so it is good only in the scope that made it.
type Sequences struct {
	lengths []int
	groups  []group
	// spread picks, for each place of each padded group, a row; gather undoes it.
	spread, gather Tensor
}

// A group is sequences of like length, padded to the longest.
type group struct {
	count, length int
	present       Tensor
}

// NewSequences describes sequences of the lengths, one after another, on a device.
func NewSequences(lengths []int, device Device) *Sequences {
	s := &Sequences{lengths: lengths}
	starts := make([]int, len(lengths))
	order := make([]int, len(lengths))
	total := 0
	for i, n := range lengths {
		starts[i] = total
		order[i] = i
		total += n
	}
	slices.SortStableFunc(order, func(a, b int) int { return lengths[b] - lengths[a] })
	// A GPU gains more from fewer calls than from less padding.
	free := 32
	if device != CPU {
		free = 128
	}
	spread := make([]int, 0, total)
	gather := make([]int, total)
	for len(order) > 0 {
		g := group{length: lengths[order[0]]}
		var present []int
		for ; len(order) > 0 && g.length <= max(2*lengths[order[0]], free); order = order[1:] {
			start, n := starts[order[0]], lengths[order[0]]
			for j := range g.length {
				if j < n {
					gather[start+j] = len(spread)
				}
				spread = append(spread, start+min(j, n-1))
				present = append(present, max(0, n-j))
			}
			g.count++
		}
		g.present = FromInts(present).As(Bool).Reshape(g.count, g.length).To(device)
		s.groups = append(s.groups, g)
	}
	s.spread, s.gather = FromInts(spread).To(device), FromInts(gather).To(device)
	return s
}

// Padded applies f to the sequences of x [N, D], in groups of like length, and returns
// its results without the padding. f gets [B, L, D], in which each sequence is padded
// with its own last row, and a boolean [B, L] that is false for padding. It returns
// [B, L, ...].
func (s *Sequences) Padded(x Tensor, f func(padded, present Tensor) Tensor) Tensor {
	sizes := make([]int, len(s.groups))
	for i, g := range s.groups {
		sizes[i] = g.count * g.length
	}
	parts := []Tensor{x.Rows(s.spread)}
	if len(sizes) > 1 {
		parts = parts[0].Split(0, sizes...)
	}
	for i, g := range s.groups {
		parts[i] = f(parts[i].Reshape(g.count, g.length, -1), g.present).Reshape(sizes[i], -1)
	}
	return Cat(0, parts...).Rows(s.gather)
}
