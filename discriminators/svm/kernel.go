package svm

import (
	"cmp"
	"math/bits"
	"slices"
)

// A mask has a bit for each of the commonest features whose value is always 1.
type mask [4]uint64

// A point is a vector in the form that makes dot products fast: two words share mostly
// common features, which are counted 64 at a time, and the rest are few.
type point struct {
	mask mask
	rest vector
}

// A dataset is vectors as points.
type dataset struct {
	points []point
	// place gives each feature its index among the rest, or the complement (^) of its bit in
	// the mask, or nowhere if no vector has it.
	place []int32
	// restWidth is the number of features that are not in the mask.
	restWidth int
}

const nowhere = 1<<31 - 1

func newDataset(vectors []vector) *dataset {
	width := 0
	for _, x := range vectors {
		if len(x) > 0 {
			width = max(width, int(x[len(x)-1].feature)+1)
		}
	}
	d := &dataset{place: slices.Repeat([]int32{nowhere}, width)}
	count := make([]int32, width)
	nonBinary := make([]bool, width)
	var used []int32
	for _, x := range vectors {
		for _, e := range x {
			count[e.feature]++
			if count[e.feature] == 1 {
				used = append(used, e.feature)
			}
			nonBinary[e.feature] = nonBinary[e.feature] || e.value != 1
		}
	}
	slices.SortStableFunc(used, func(a, b int32) int { return cmp.Compare(count[b], count[a]) })
	bit := int32(0)
	for _, f := range used {
		if bit < 64*int32(len(mask{})) && !nonBinary[f] {
			d.place[f] = ^bit
			bit++
		} else {
			d.place[f] = int32(d.restWidth)
			d.restWidth++
		}
	}
	d.points = make([]point, len(vectors))
	for i, x := range vectors {
		d.points[i], _ = d.point(x)
	}
	return d
}

// point converts any vector. Where it has a value other than 1 for a feature of the
// mask, which none of the dataset's own has, that entry is returned apart, by its bit.
func (d *dataset) point(x vector) (p point, offMask vector) {
	for _, e := range x {
		if int(e.feature) >= len(d.place) {
			break
		}
		switch place := d.place[e.feature]; {
		case place == nowhere:
		case place >= 0:
			p.rest = append(p.rest, entry{place, e.value})
		case e.value == 1:
			p.mask[^place/64] |= 1 << (^place % 64)
		default:
			offMask = append(offMask, entry{^place, e.value})
		}
	}
	return p, offMask
}

// An index takes the dot products of a point with each of some points.
type index struct {
	masks []mask
	// postings holds, for each feature of the rest, the points that have it, from starts on.
	starts   []int32
	postings []posting
}

type posting struct {
	point int32
	value float32
}

// index covers the members, which it numbers by their place in that list.
func (d *dataset) index(members []int) *index {
	x := &index{masks: make([]mask, len(members)), starts: make([]int32, d.restWidth+2)}
	for i, m := range members {
		x.masks[i] = d.points[m].mask
		for _, e := range d.points[m].rest {
			x.starts[e.feature+2]++
		}
	}
	for f := range d.restWidth {
		x.starts[f+2] += x.starts[f+1]
	}
	x.postings = make([]posting, x.starts[d.restWidth+1])
	for i, m := range members {
		for _, e := range d.points[m].rest {
			x.postings[x.starts[e.feature+1]] = posting{int32(i), e.value}
			x.starts[e.feature+1]++
		}
	}
	return x
}

// kernel sets row[i] to the kernel of p and member i.
func (x *index) kernel(row []float64, p *point, offMask vector, k polynomial) {
	row = row[:len(x.masks)]
	// Local variables let the compiler keep the mask in registers.
	p0, p1 := p.mask[0], p.mask[1]
	p2, p3 := p.mask[2], p.mask[3]
	for i := range x.masks {
		m := &x.masks[i]
		shared := bits.OnesCount64(p0&m[0]) + bits.OnesCount64(p1&m[1]) +
			bits.OnesCount64(p2&m[2]) + bits.OnesCount64(p3&m[3])
		row[i] = float64(shared)
	}
	for _, e := range p.rest {
		for _, other := range x.postings[x.starts[e.feature]:x.starts[e.feature+1]] {
			row[other.point] += float64(e.value) * float64(other.value)
		}
	}
	for _, e := range offMask {
		for i := range x.masks {
			row[i] += float64(e.value) * float64(x.masks[i][e.feature/64]>>(e.feature%64)&1)
		}
	}
	for i, dot := range row {
		row[i] = k.of(dot)
	}
}

// A polynomial is the kernel (gamma·x·y + 1)^degree.
type polynomial struct {
	degree int
	gamma  float64
}

func (k polynomial) of(dot float64) float64 {
	base := k.gamma*dot + 1
	result := base
	for range k.degree - 1 {
		result *= base
	}
	return result
}

// selfKernel returns the kernel of a point with itself.
func (p *point) selfKernel(k polynomial) float64 {
	dot := 0.0
	for _, word := range p.mask {
		dot += float64(bits.OnesCount64(word))
	}
	for _, e := range p.rest {
		dot += float64(e.value) * float64(e.value)
	}
	return k.of(dot)
}
