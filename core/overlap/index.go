package overlap

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// Lengths are in bytes of normalized UTF-8. An English word has about five, and so has a Chinese one.
const (
	// The index holds the seed that starts at every stride'th byte, so any run of minRun
	// bytes that a sentence has in common with the indexed text contains one.
	seedLength = 12
	stride     = 4
	minRun     = seedLength + stride - 1
	// maxCandidates is how many places are tried for a seed or a sentence. It keeps the time linear.
	maxCandidates = 16
	// band is how far insertions and deletions may shift the runs of a near-duplicate, at the least.
	band = 32

	// A sentence shorter than stockLength, such as "He declined to comment", recurs by chance.
	stockLength = 25
	// A sentence of at least nearLength is a near-duplicate if runs cover nearShare of it.
	nearLength = 40
	nearShare  = 0.75
)

// An index finds the documents that have a sentence, or nearly. It looks up short seeds in
// a chained hash table and extends each hit, as sequence aligners and compressors do.
type index struct {
	documents map[string]bool
	sentences map[string][]int // to at most maxCandidates documents

	all  string // the documents, one after another
	ends []int  // of each document in all
	// Seeds are numbered from 1. latest has the last seed of each hash, and previous the one before a seed.
	latest, previous []uint32
}

func newIndex(texts []text) *index {
	x := &index{documents: map[string]bool{}, sentences: map[string][]int{}}
	var all strings.Builder
	for i, t := range texts {
		x.documents[t.normalized] = true
		for _, s := range t.sentences {
			if docs := x.sentences[s.normalized]; len(docs) < maxCandidates && !slices.Contains(docs, i) {
				x.sentences[s.normalized] = append(docs, i)
			}
		}
		all.WriteString(t.normalized)
		all.WriteByte(0) // no run crosses it
		x.ends = append(x.ends, all.Len())
	}
	x.all = all.String()
	seeds := len(x.all)/stride + 1
	x.latest = make([]uint32, 1<<bits.Len(uint(seeds)))
	x.previous = make([]uint32, seeds+1)
	for at := 0; at+seedLength <= len(x.all); at += stride {
		seed := uint32(at/stride + 1)
		slot := x.slot(x.all[at:])
		x.previous[seed] = x.latest[slot]
		x.latest[slot] = seed
	}
	return x
}

// slot hashes the seed at the start of s, by multiplying. The hash is fixed, so that results are too.
func (x *index) slot(s string) int {
	const golden = 0x9e3779b97f4a7c15
	head := binary.LittleEndian.Uint64([]byte(s[:8]))
	tail := binary.LittleEndian.Uint64([]byte(s[seedLength-8 : seedLength]))
	hash := (head*golden>>32 ^ head ^ tail*golden) * golden
	return int(hash>>32) & (len(x.latest) - 1)
}

// An alignment is a place in a document where a sentence may lie.
type alignment struct{ document, band int32 }

// A coverage is how much of a sentence the runs of one alignment cover, and where the last one ends.
type coverage struct{ bytes, end int }

// noDocument is the number of no indexed document.
const noDocument = -1

// has reports whether any document has the sentence or a near-duplicate of it.
func (x *index) has(s string) bool {
	if x.sentences[s] != nil {
		return true
	}
	for range x.near(s, noDocument) {
		return true
	}
	return false
}

// find returns, in order, the documents other than own that have the sentence or a near-duplicate of it.
func (x *index) find(s string, own int) []int {
	docs := slices.Clone(x.sentences[s])
	if len(docs) < maxCandidates {
		docs = slices.AppendSeq(docs, x.near(s, own))
	}
	slices.Sort(docs)
	return slices.DeleteFunc(slices.Compact(docs), func(document int) bool { return document == own })
}

// near yields the documents other than own that have a near-duplicate of the sentence, some more than once.
func (x *index) near(s string, own int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(s) < nearLength {
			return
		}
		needed := int(math.Ceil(nearShare * float64(len(s))))
		covered := map[alignment]coverage{}
		most := 0 // that any alignment covers
		for at := 0; at+seedLength <= len(s); at++ {
			// Most sentences are in no other document, which shows after a quarter of them.
			if left := len(s) - at + stride; most+left < needed {
				return
			}
			seed := x.latest[x.slot(s[at:])]
			for tried := 0; seed != 0 && tried < maxCandidates; tried++ {
				there := int(seed-1) * stride
				seed = x.previous[seed]
				start, end := x.extend(s, at, there)
				if end-start < minRun {
					continue
				}
				document, _ := slices.BinarySearch(x.ends, there+1)
				if document == own {
					continue
				}
				for next := range 2 { // bands overlap, so that no edge parts two close runs
					key := alignment{int32(document), int32((there-at+len(s))/band + next)}
					before := covered[key]
					now := coverage{before.bytes + max(0, end-max(start, before.end)), max(end, before.end)}
					covered[key] = now
					most = max(most, now.bytes)
					if before.bytes < needed && now.bytes >= needed && !yield(document) {
						return
					}
				}
			}
		}
	}
}

// extend returns the part of s around a seed that equals the indexed text around there.
// It stops short of a stride on each side, since a longer run has another seed.
func (x *index) extend(s string, at, there int) (start, end int) {
	if s[at:at+seedLength] != x.all[there:there+seedLength] {
		return 0, 0
	}
	shift := there - at
	same := func(i int) bool {
		return i >= 0 && i < len(s) && i+shift >= 0 && i+shift < len(x.all) && s[i] == x.all[i+shift]
	}
	start, end = at, at+seedLength
	for start > at-stride+1 && same(start-1) {
		start--
	}
	for end < at+minRun && same(end) {
		end++
	}
	return start, end
}
