package svm

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// A reference is what bench/libsvm.py writes.
type reference struct {
	Width   int
	Columns [][]int32
	Values  [][]float32
	Types   []int // of the rows that are trained on
	Cases   []struct {
		Degree    int
		C, Gamma  float64
		Decisions [][]float64 // by type, for the other rows
	}
}

func (r *reference) block(from, to int) []*core.Block {
	b := &core.Block{Width: r.Width}
	for i := from; i < to; i++ {
		b.Columns = append(b.Columns, r.Columns[i]...)
		b.Values = append(b.Values, r.Values[i]...)
		b.Ends = append(b.Ends, int32(len(b.Values)))
	}
	return []*core.Block{b}
}

// fitted returns an SVM that has been fitted, saved and loaded.
func fitted(t *testing.T, options map[string]any, set *core.TrainingSet) *svm {
	t.Helper()
	first, _ := sdk.Configure[svm](options)
	second, err := sdk.Configure[svm](options)
	if err != nil {
		t.Fatal(err)
	}
	setting := core.Setting{Types: core.Types{"A", "B"}}
	dir := t.TempDir()
	err = errors.Join(
		first.Fit(t.Context(), setting, set),
		first.Save(t.Context(), dir),
		second.Load(t.Context(), setting, dir),
	)
	if err != nil {
		t.Fatal(err)
	}
	return second
}

func TestDecisionsEqualStoredLIBSVM(t *testing.T) {
	var r reference
	if err := sdk.LoadJSON("testdata/libsvm.json", &r); err != nil {
		t.Fatal(err)
	}
	decisionsEqual(t, &r)
}

// decisionsEqual wants each decision value within 1e-4 of LIBSVM's.
func decisionsEqual(t *testing.T, r *reference) {
	n := len(r.Types)
	s := core.Sentence{Tokens: make([]core.Token, n)}
	for _, kind := range r.Types {
		s.Labels = append(s.Labels, max(core.Outside, core.Begin(kind)))
	}
	w, _ := newWindows(r.block(n, len(r.Columns)), 0, 5)
	for _, c := range r.Cases {
		options := map[string]any{"window": 0, "degree": c.Degree, "c": c.C, "gamma": c.Gamma, "tolerance": 1e-7}
		d := fitted(t, options, &core.TrainingSet{Sentences: []core.Sentence{s}, Blocks: r.block(0, n)})
		decide := d.model.decider(d.kernel())
		off := 0.0
		for row := range w.rows {
			for i, got := range decide(w.vector(nil, row, 1, nil)) {
				off = max(off, math.Abs(got-c.Decisions[core.Label(d.model.labels[i]).Type()][row]))
			}
		}
		if !(off <= 1e-4) || len(d.model.labels) != 3 {
			t.Errorf("degree %d: off by %g, with %d machines", c.Degree, off, len(d.model.labels))
		}
	}
}

// Words 1 and 2 look alike. Only the words before them, and the labels given to those,
// tell whether a trigger starts or goes on.
func TestTheWindowAndEarlierLabelsDecide(t *testing.T) {
	batch := &core.Batch{}
	block := &core.Block{Width: 3, Pieces: []int32{}}
	for words, labels := range map[string][]core.Label{
		"02222": {0, 1, 2, 2, 2},
		"12222": {0, 3, 4, 4, 4},
		"2222":  {0, 0, 0, 0},
	} {
		batch.Sentences = append(batch.Sentences, core.Sentence{Tokens: make([]core.Token, len(words)), Labels: labels})
		for _, word := range words {
			row := make([]float32, 6) // two pieces
			row[word-'0'] = 2
			block.Values = append(block.Values, row...)
			block.Pieces = append(block.Pieces, 2)
		}
	}
	blocks := []*core.Block{block.Pooled()}
	d := fitted(t, map[string]any{"c": 10.0}, &core.TrainingSet{Sentences: batch.Sentences, Blocks: blocks})
	got, err := d.Label(t.Context(), batch, blocks)
	want := slices.Concat(batch.Sentences[0].Labels, batch.Sentences[1].Labels, batch.Sentences[2].Labels)
	confidentlyRight := func(p core.Prediction, l core.Label) bool { return p.Label == l && p.Score > 0.5 }
	if err != nil || !slices.EqualFunc(got, want, confidentlyRight) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAKernelThatOverflowsIsAnError(t *testing.T) {
	d, err := sdk.Configure[svm](map[string]any{"degree": 6, "gamma": 1000.0, "window": 0})
	if err != nil {
		t.Fatal(err)
	}
	set := &core.TrainingSet{
		Sentences: []core.Sentence{{Tokens: make([]core.Token, 2), Labels: []core.Label{0, 1}}},
		Blocks:    []*core.Block{{Width: 1, Values: []float32{1e30, -1e30}}},
	}
	if err := d.Fit(t.Context(), core.Setting{Types: core.Types{"A"}}, set); !errors.Is(err, errStalled) {
		t.Errorf("got %v", err)
	}
}
