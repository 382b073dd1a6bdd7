package crf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/sdk"
)

// enumerate visits every sequence of states that B-I-O allows, with its score.
func enumerate(l *lattice, path []int32, score float64, visit func(path []int32, score float64)) {
	if len(path) == l.T {
		visit(path, score)
		return
	}
	for state, label := range l.labels {
		previous, step := core.Outside, l.row(l.score, len(path))[state]
		if len(path) > 0 {
			previous = l.labels[path[len(path)-1]]
			for _, e := range l.edges {
				if e.from == path[len(path)-1] && int(e.to) == state {
					step += e.weight
				}
			}
		}
		if label == core.Outside || label == core.Begin(label.Type()) || previous.Type() == label.Type() {
			enumerate(l, append(path, int32(state)), score+step, visit)
		}
	}
}

func TestTheLatticeEqualsEnumeration(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		choices := [][]core.Label{{0}, {0, 1}, {0, 1, 2}, {0, 1, 3, 4}, {0, 1, 2, 3, 4}, {0, 1, 3, 5, 7}}
		labels := rapid.SampledFrom(choices).Draw(t, "labels")
		share := rapid.SampledFrom([]float64{0.2, 0.7, 1}).Draw(t, "share of the transitions")
		weighted := slices.DeleteFunc(allTransitions(len(labels)), func(transition) bool {
			return random.Float64() >= share
		})
		c := newChain(labels, true, weighted)
		weights := make([]float64, len(c.edges))
		for i := range weights {
			weights[i] = 3 * random.NormFloat64()
		}
		setWeights(c, weights)
		d, spread := newDecoder(c), rapid.SampledFrom([]float64{0.1, 3, 40}).Draw(t, "spread")
		d.begin(rapid.IntRange(1, 5).Draw(t, "words"))
		for i := range d.score {
			d.score[i] = spread * random.NormFloat64()
		}

		z := 0.0
		top := math.Inf(-1)
		marginals := make([]float64, len(d.score))
		var best []int32
		enumerate(&d.lattice, nil, 0, func(path []int32, score float64) {
			z += math.Exp(score)
			for t, state := range path {
				d.row(marginals, t)[state] += math.Exp(score)
			}
			if score > top {
				top, best = score, slices.Clone(path)
			}
		})
		if got := d.forward(); math.Abs(got-math.Log(z)) > 1e-9 {
			t.Fatalf("log Z is %v, want %v", got, math.Log(z))
		}
		for word, p := range d.decode(nil) {
			want := d.row(marginals, word)[best[word]] / z
			if p.Label != labels[best[word]] || math.Abs(float64(p.Score)-want) > 1e-6 {
				t.Fatalf("word %d: %v, want %v at %v", word, p, labels[best[word]], want)
			}
		}
		for i, got := range d.alpha {
			if math.Abs(got-marginals[i]/z) > 1e-9 {
				t.Fatalf("marginal %d is %v, want %v", i, got, marginals[i]/z)
			}
		}
	})
}

func TestAnImpossibleLabelThatScoresFarHighestIsNotGiven(t *testing.T) {
	c := newChain([]core.Label{0, 1, 2}, true, nil)
	setWeights(c, make([]float64, len(c.edges)))
	d := newDecoder(c)
	d.begin(1)
	copy(d.score, []float64{0, 30, 5000})
	if p := d.decode(nil)[0]; p.Label != 1 || !(p.Score > 0.99) {
		t.Errorf("got %v", p)
	}
}

// smallSet has a sparse block with values, and a dense block.
func smallSet() (set *core.TrainingSet, dense *core.Block) {
	random, sparse := rand.New(rand.NewPCG(1, 2)), &core.Block{Width: 6}
	set, dense = &core.TrainingSet{Blocks: []*core.Block{sparse, sparse}}, &core.Block{Width: 3}
	for _, labels := range [][]core.Label{{0, 1, 2, 2, 0}, {3}, {1, 3, 4, 0}, {0, 0, 1}} {
		set.Sentences = append(set.Sentences, core.Sentence{Tokens: make([]core.Token, len(labels)), Labels: labels})
		for range labels {
			sparse.Columns = append(sparse.Columns, random.Int32N(3), 3+random.Int32N(3))
			sparse.Values = append(sparse.Values, 1, random.Float32())
			sparse.Ends = append(sparse.Ends, int32(len(sparse.Values)))
			dense.Values = append(dense.Values, random.Float32(), 2*random.Float32(), -random.Float32())
		}
	}
	set.Sentences[2].Ignored = []bool{false, false, false, true}
	return set, dense
}

func TestTheSparseGradientEqualsFiniteDifferences(t *testing.T) {
	set, _ := smallSet()
	p, random := newProblem(set, 0.3), rand.New(rand.NewPCG(3, 4))
	weights := make([]float64, len(p.states)+len(p.chain.edges))
	for i := range weights {
		weights[i] = random.NormFloat64()
	}
	gradient, unused := make([]float64, len(weights)), make([]float64, len(weights))
	loss, gridded := p.evaluate(weights, gradient), newProblem(set, 0.3)
	gridded.useGrids()
	for range 2 {
		got := gridded.evaluate(weights, unused)
		if math.Abs(got-loss) > 1e-9 || !floats.EqualApprox(unused, gradient, 1e-9) {
			t.Errorf("with grids the loss is %v, not %v, or the gradient differs", got, loss)
		}
	}
	for i := range weights {
		const h = 1e-5
		at := func(by float64) float64 {
			moved := slices.Clone(weights)
			moved[i] += by
			return p.evaluate(moved, unused)
		}
		if want := (at(h) - at(-h)) / (2 * h); math.Abs(gradient[i]-want) > 1e-6 {
			t.Errorf("gradient %d is %v, want %v", i, gradient[i], want)
		}
	}
}

func TestTheDenseGradientEqualsFiniteDifferences(t *testing.T) {
	checkDenseGradient(t, 2)
	checkDenseGradient(t, fewTypes+1)
}

func checkDenseGradient(t *testing.T, types int) {
	set, dense := smallSet()
	d, err := sdk.Configure[crf](nil)
	if err == nil {
		inputs := []core.Input{{Form: core.Dense, Width: 3}, {Form: core.Sparse, Width: 6}}
		training := &core.TrainingSet{Sentences: set.Sentences, Inputs: inputs}
		err = d.Fit(t.Context(), core.Setting{Types: make(core.Types, types)}, training)
	}
	if err != nil {
		t.Fatal(err)
	}
	loss := func() (float64, []float32) {
		batch := &core.Batch{Sentences: set.Sentences, Training: true}
		report, gradients, err := d.Loss(t.Context(), batch, []*core.Block{dense, set.Blocks[0]})
		if err != nil {
			t.Fatal(err)
		}
		return report.Loss, gradients[0]
	}
	first, _ := loss()
	for range 5 {
		if err := d.Step(t.Context(), core.Step{Rate: 0.1, Scale: 1}); err != nil {
			t.Fatal(err)
		}
		loss()
	}
	last, gradient := loss()
	if last > 0.8*first {
		t.Errorf("the loss went from %v to %v", first, last)
	}
	for i, value := range dense.Values {
		const h = 1e-2
		dense.Values[i] = value + h
		above, _ := loss()
		dense.Values[i] = value - h
		below, _ := loss()
		dense.Values[i] = value
		if want := (above - below) / (2 * h); math.Abs(float64(gradient[i])-want) > 5e-5+1e-3*math.Abs(want) {
			t.Errorf("gradient %d is %v, want %v", i, gradient[i], want)
		}
	}
}

func TestExponentiateEqualsExp(t *testing.T) {
	out := make([]float64, 1)
	for x := 0.0; x > expFloor; x -= 0.0037 {
		exponentiate(out, []float64{x}, 0)
		if math.Abs(out[0]/math.Exp(x)-1) > 1e-13 {
			t.Fatalf("exp(%v) is %v, want %v", x, out[0], math.Exp(x))
		}
	}
}
