package tokenizer

import "container/heap"

// A candidate is a merge of the symbol at a place with the next.
type candidate struct {
	merge
	at int
}

// candidates is a heap, with the earliest merge first, and of those the leftmost.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return c[i].rank < c[j].rank || c[i].rank == c[j].rank && c[i].at < c[j].at
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

func (t *bpe) split(ids []int, run string) []int {
	type symbol struct{ id, before, after int } // one that has been merged away has the id -1
	symbols := make([]symbol, len(run))
	for i := range symbols {
		symbols[i] = symbol{t.bytes[run[i]], i - 1, i + 1}
	}
	mergeAt := func(at int) (m merge, ok bool) {
		if at >= 0 && symbols[at].after < len(symbols) {
			m, ok = t.merges[[2]int{symbols[at].id, symbols[symbols[at].after].id}]
		}
		return m, ok
	}
	var queue candidates
	consider := func(at int) {
		if m, ok := mergeAt(at); ok {
			heap.Push(&queue, candidate{m, at})
		}
	}
	for at := range symbols {
		consider(at)
	}
	for len(queue) > 0 {
		c := heap.Pop(&queue).(candidate)
		if m, ok := mergeAt(c.at); !ok || m != c.merge { // one of the two has changed since
			continue
		}
		s, gone := &symbols[c.at], &symbols[symbols[c.at].after]
		s.id = c.id
		s.after = gone.after
		gone.id = -1
		if s.after < len(symbols) {
			symbols[s.after].before = c.at
		}
		consider(s.before)
		consider(c.at)
	}
	for at := 0; at < len(symbols); at = symbols[at].after {
		ids = append(ids, symbols[at].id)
	}
	return ids
}
