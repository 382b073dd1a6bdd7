package crf

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/evoke-nlp/evoke/core"
)

// A problem is a training set of sparse features. Its parameters are the weights of
// the table's pairs, and then those of the chain's edges.
type problem struct {
	table
	chain  *chain
	blocks []*core.Block
	gold   []int32 // each word's state
	// ignored holds, by their first word, the masks of the sentences that have one.
	ignored map[int][]bool
	shards  []*shard
	l2      float64
	grid    *grid // of the weights, if the states are few
	places  []*float64
}

// A shard is one core's share of the sentences.
type shard struct {
	bounds   []int // each sentence's first word, and then the last one's end
	learner  learner
	loss     float64
	gradient []float64
	grid     *grid // of the gradient
	places   []*float64
}

// fitSparse returns the model, and the loss that it has reached.
func fitSparse(
	ctx context.Context, set *core.TrainingSet, l1, l2 float64, iterations int,
) (*sparseModel, float64, error) {
	p := newProblem(set, l2)
	if len(p.chain.labels) <= fewStates {
		p.useGrids()
	}
	weights := make([]float64, len(p.states)+len(p.chain.edges))
	done, loss, err := minimise(ctx, p.evaluate, weights, l1, iterations)
	if err != nil {
		return nil, 0, err
	}
	m := p.model(weights)
	core.Say(ctx, "the CRF has %d weights that are not zero, of %d, after %d iterations (loss %.1f)",
		len(m.weights), len(p.states), done, loss)
	return m, loss, nil
}

func newProblem(set *core.TrainingSet, l2 float64) *problem {
	p := &problem{blocks: sparseBlocks(set.Blocks), ignored: map[int][]bool{}, l2: l2}
	var all []core.Label
	for _, s := range set.Sentences {
		all = append(all, s.Labels...)
	}
	labels := slices.Compact(slices.Sorted(slices.Values(append(all, core.Outside))))
	seen := transitionSet{}
	cores := runtime.GOMAXPROCS(0)
	for _, s := range set.Sentences {
		if len(p.gold)*cores >= len(p.shards)*len(all) {
			p.shards = append(p.shards, &shard{bounds: []int{len(p.gold)}})
		}
		if s.Ignored != nil {
			p.ignored[len(p.gold)] = s.Ignored
		}
		first := len(p.gold)
		for _, label := range s.Labels {
			state, _ := slices.BinarySearch(labels, label)
			p.gold = append(p.gold, int32(state))
		}
		seen.addPath(p.gold[first:])
		last := p.shards[len(p.shards)-1]
		last.bounds = append(last.bounds, len(p.gold))
	}
	// As in CRFsuite, training rules no sequence out, so both reach the same weights.
	p.chain = newChain(labels, false, seen.sorted())
	p.pairUp()
	return p
}

// pairUp fills the table with the pairs of a feature and a state that occur together, and with the bias of each state.
func (p *problem) pairUp() {
	for _, b := range p.blocks {
		together := make([][]int32, b.Width)
		for word, state := range p.gold {
			columns, _ := b.Row(word)
			for _, column := range columns {
				if !slices.Contains(together[column], state) {
					together[column] = append(together[column], state)
				}
			}
		}
		for _, states := range together {
			p.starts = append(p.starts, int32(len(p.states)))
			p.states = append(p.states, states...)
		}
	}
	p.starts = append(p.starts, int32(len(p.states)))
	for state := range p.chain.labels {
		p.states = append(p.states, int32(state))
	}
	p.starts = append(p.starts, int32(len(p.states)))
}

func (p *problem) useGrids() {
	p.grid = newGrid(&p.table, len(p.chain.labels))
	p.places = p.grid.places(&p.table)
	for _, s := range p.shards {
		s.grid = newGrid(&p.table, len(p.chain.labels))
		s.places = s.grid.places(&p.table)
	}
}

// evaluate returns minus the log-likelihood plus the L2 penalty, and sets its gradient.
func (p *problem) evaluate(weights, gradient []float64) (loss float64) {
	setWeights(p.chain, weights[len(p.states):])
	for k, place := range p.places {
		*place = weights[k]
	}
	var wg sync.WaitGroup
	for _, s := range p.shards {
		wg.Go(func() { p.evaluateShard(s, weights) })
	}
	wg.Wait()
	for i, w := range weights {
		loss += p.l2 * w * w
		gradient[i] = 2 * p.l2 * w
	}
	for _, s := range p.shards {
		loss += s.loss
		floats.Add(gradient, s.gradient)
	}
	return loss
}

func (p *problem) evaluateShard(s *shard, weights []float64) {
	l := &s.learner
	l.chain = p.chain
	loss := 0.0
	gradient := resized(s.gradient, len(weights))
	clear(gradient)
	for i, first := range s.bounds[:len(s.bounds)-1] {
		l.begin(s.bounds[i+1] - first)
		for t := range l.T {
			if p.grid != nil {
				p.grid.addScores(l.row(l.score, t), p.blocks, first+t)
			} else {
				addScores(l.row(l.score, t), &p.table, weights, p.blocks, first+t)
			}
		}
		loss += l.learn(gold{states: p.gold[first : first+l.T], ignored: p.ignored[first]}, gradient[len(p.states):])
		for t := range l.T {
			if p.grid != nil {
				s.grid.addGradient(l.row(l.alpha, t), p.blocks, first+t)
			} else {
				p.addGradient(gradient, l.row(l.alpha, t), first+t)
			}
		}
	}
	for k, place := range s.places { // the other places gather sums that nothing reads
		gradient[k], *place = *place, 0
	}
	s.loss = loss
	s.gradient = gradient
}

// addGradient is the transpose of addScores.
func (p *problem) addGradient(gradient, row []float64, word int) {
	starts, states := p.starts, p.states
	for _, b := range p.blocks {
		columns, values := b.Row(word)
		for i, column := range columns {
			from, to := starts[column], starts[column+1]
			value := float64(values[i])
			own := gradient[from:to]
			for k, state := range states[from:to] {
				own[k] += row[state] * value
			}
		}
		starts = starts[b.Width:]
	}
	for k := starts[0]; k < starts[1]; k++ {
		gradient[k] += row[states[k]]
	}
}

// model keeps the weights that are not zero.
func (p *problem) model(weights []float64) *sparseModel {
	m := &sparseModel{table: table{starts: []int32{0}}}
	for f, end := range p.starts[1:] {
		for k := p.starts[f]; k < end; k++ {
			if weights[k] != 0 {
				m.states = append(m.states, p.states[k])
				m.weights = append(m.weights, float32(weights[k]))
			}
		}
		m.starts = append(m.starts, int32(len(m.states)))
	}
	for i, e := range p.chain.edges {
		m.weighted = append(m.weighted, transition{e.from, e.to})
		m.transitions = append(m.transitions, float32(weights[len(p.states)+i]))
	}
	for _, label := range p.chain.labels {
		m.labels = append(m.labels, int32(label))
	}
	return m
}
