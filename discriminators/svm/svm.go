// Package svm is the classifier of STEP (Bethard and Martin, 2006): a support vector
// machine for each label against the rest, with a polynomial kernel. It labels left to
// right, from the features of a window of words and the labels given before.
package svm

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// Plugin is the plugin "svm".
var Plugin = sdk.Discriminator[svm]{
	Name: "svm", Version: "1", Seedless: true,
	Doc:   "support vector machines with a polynomial kernel, labelling left to right",
	Takes: []core.Features{core.Sparse, core.Dense}, Pooled: true,
}

type svm struct {
	Window    int     `toml:"window" default:"1" min:"0" max:"10" help:"the context on each side, in words: their features are used, and the labels of those on the left"`
	C         float64 `toml:"c" default:"0.1" min:"1e-9" help:"the penalty on a training word within the margin"`
	Degree    int     `toml:"degree" default:"2" min:"1" max:"6" help:"the degree d of the polynomial kernel (gamma·x·y + 1)^d"`
	Gamma     float64 `toml:"gamma" default:"1" min:"1e-9" max:"1000" help:"the kernel's gamma; the lower it is, the less combinations of features count"`
	Tolerance float64 `toml:"tolerance" default:"0.001" min:"1e-9" max:"1" help:"how far from optimal training may stop, as LIBSVM's -e"`

	labels int // the number of B-I-O labels
	model  model
}

const modelFile = "svm.safetensors"

func (d *svm) kernel() polynomial { return polynomial{d.Degree, d.Gamma} }

func (d *svm) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	d.labels = setting.Types.Labels()
	w, err := newWindows(set.Blocks, d.Window, d.labels)
	if err != nil {
		return err
	}
	vectors, gold := w.examples(set.Sentences)
	labels := commonestFirst(gold) // these take longest, so they start first
	data := newDataset(vectors)
	machines := make([]machine, len(labels))
	group, solving := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var done atomic.Int32
	for i, label := range labels {
		group.Go(func() (err error) {
			positive := make([]bool, len(gold))
			for j := range gold {
				positive[j] = gold[j] == label
			}
			machines[i], err = solve(solving, data, positive, d.kernel(), d.C, d.Tolerance)
			if err != nil {
				return err
			}
			core.Say(ctx, "SVM %d of %d, for %s: %d support vectors",
				done.Add(1), len(labels), setting.Types.Name(label), len(machines[i].support))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	d.model = newModel(vectors, labels, machines)
	d.model.prepare()
	return nil
}

// commonestFirst returns the distinct labels, and always O, from the most frequent to the least.
func commonestFirst(gold []core.Label) []core.Label {
	count := map[core.Label]int{core.Outside: 0}
	for _, label := range gold {
		count[label]++
	}
	return slices.SortedFunc(maps.Keys(count), func(a, b core.Label) int {
		return cmp.Or(count[b]-count[a], int(a-b))
	})
}

func (d *svm) Save(_ context.Context, dir string) error {
	return d.model.arrays().Save(filepath.Join(dir, modelFile))
}

func (d *svm) Load(_ context.Context, setting core.Setting, dir string) error {
	d.labels = setting.Types.Labels()
	if err := d.model.arrays().Load(filepath.Join(dir, modelFile)); err != nil {
		return err
	}
	d.model.prepare()
	return nil
}

func (d *svm) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	w, err := newWindows(blocks, d.Window, d.labels)
	if err != nil {
		return nil, err
	}
	predictions := make([]core.Prediction, batch.Words())
	first := 0
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range batch.Sentences {
		start := first
		first += len(s.Tokens)
		group.Go(func() error {
			decide := d.model.decider(d.kernel())
			previous := core.Outside
			var given []core.Label
			var x vector
			for t := range s.Tokens {
				x = w.vector(x, start, len(s.Tokens), given)
				predictions[start+t] = d.choose(decide(x), previous)
				previous = predictions[start+t].Label
				given = append(given, previous)
			}
			return nil
		})
	}
	return predictions, group.Wait()
}

// choose returns the label with the highest decision value, of those that may follow
// previous. Its score is its share in their softmax, which is not a calibrated probability.
func (d *svm) choose(decisions []float64, previous core.Label) core.Prediction {
	best := core.Outside
	top := math.Inf(-1)
	for i, value := range decisions {
		if label := core.Label(d.model.labels[i]); label.MayFollow(previous) && value > top {
			best = label
			top = value
		}
	}
	sum := 0.0
	for i, value := range decisions {
		if core.Label(d.model.labels[i]).MayFollow(previous) {
			sum += math.Exp(2 * (value - top))
		}
	}
	return core.Prediction{Label: best, Score: float32(1 / sum)}
}
