// Package frames approximates MSEP (Peng, Song and Roth, 2016). It embeds each predicate with its
// arguments, and gives it the type whose few examples it is most like. It has no loss.
package frames

import (
	"cmp"
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// Plugin is the plugin "frames".
var Plugin = sdk.Discriminator[frames]{
	Name: "frames", Version: "1",
	Doc:   "MSEP: types a predicate by the likeness of it and its arguments to a few examples of each type",
	Needs: []string{core.LayerTag, core.LayerHead, core.LayerDependency, core.LayerEntity},
	Takes: []core.Features{core.Dense}, Pooled: true,
}

type frames struct {
	Examples int `toml:"examples" default:"5" min:"0" help:"how many training triggers, drawn at random, stand for each type; 0 for all"`

	model struct {
		// Types holds the mean frame of each type's examples.
		Types []frame `json:"types"`
		// Usual is each part's mean cosine in training. It stands in where a part is missing.
		Usual     [parts]float64 `json:"usual"`
		Threshold float64        `json:"threshold"`
	}
}

const modelFile = "frames.json"

func (d *frames) Fit(_ context.Context, setting core.Setting, set *core.TrainingSet) error {
	batch := &core.Batch{Sentences: set.Sentences}
	var gold []int // each word's type, or -1 if it is not known
	examples := make([][]int, len(setting.Types))
	for _, s := range set.Sentences {
		for i, label := range s.Labels {
			if s.Ignores(i) {
				gold = append(gold, -1)
				continue
			}
			if label == core.Begin(label.Type()) {
				examples[label.Type()-1] = append(examples[label.Type()-1], len(gold))
			}
			gold = append(gold, label.Type())
		}
	}
	t, err := read(batch, set.Blocks)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(setting.Seed, 0))
	for _, words := range examples {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		d.model.Types = append(d.model.Types, t.meanFrame(words[:min(cmp.Or(d.Examples, len(words)), len(words))]))
	}
	d.findUsual(t)
	d.chooseThreshold(t, gold)
	return nil
}

func (d *frames) findUsual(t *text) {
	var counts [parts]float64
	for _, word := range t.predicates {
		own := t.frame(word)
		for _, other := range d.model.Types {
			for part := range own {
				if own[part] != nil && other[part] != nil {
					d.model.Usual[part] += floats.Dot(own[part], other[part])
					counts[part]++
				}
			}
		}
	}
	for part, count := range counts {
		d.model.Usual[part] /= max(count, 1)
	}
}

// nearest returns the type that a frame is most like, with the mean cosine of their parts.
func (d *frames) nearest(own frame) (eventType int, likeness float64) {
	for i, other := range d.model.Types {
		cosines := d.model.Usual
		for part := range own {
			if own[part] != nil && other[part] != nil {
				cosines[part] = floats.Dot(own[part], other[part])
			}
		}
		if mean := stat.Mean(cosines[:], nil); i == 0 || mean > likeness {
			eventType, likeness = i+1, mean
		}
	}
	return eventType, likeness
}

// chooseThreshold takes the one with the best F1 on the training set's words.
func (d *frames) chooseThreshold(t *text, gold []int) {
	type guess struct {
		likeness float64
		right    bool
	}
	var guesses []guess
	for _, word := range t.predicates {
		if eventType, likeness := d.nearest(t.frame(word)); gold[word] >= 0 {
			guesses = append(guesses, guess{likeness, eventType == gold[word]})
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.likeness, a.likeness) })
	triggers := len(slices.DeleteFunc(slices.Clone(gold), func(eventType int) bool { return eventType <= 0 }))
	d.model.Threshold = 1
	right, best := 0, 0.0
	for i, g := range guesses {
		if g.right {
			right++
		}
		if f1 := 2 * float64(right) / float64(i+1+triggers); f1 > best {
			best, d.model.Threshold = f1, g.likeness
		}
	}
}

// Label scores a trigger by its likeness, and any other predicate by the lack of it.
func (d *frames) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	t, err := read(batch, blocks)
	if err != nil {
		return nil, err
	}
	predictions := slices.Repeat([]core.Prediction{{Score: 1}}, batch.Words())
	for _, word := range t.predicates {
		eventType, likeness := d.nearest(t.frame(word))
		score := float32(min(max(likeness, 0), 1))
		predictions[word] = core.Prediction{Score: 1 - score}
		if eventType > 0 && likeness >= d.model.Threshold {
			predictions[word] = core.Prediction{Label: core.Begin(eventType), Score: score}
		}
	}
	return predictions, nil
}

func (d *frames) Save(_ context.Context, dir string) error {
	return sdk.SaveJSON(filepath.Join(dir, modelFile), d.model)
}

func (d *frames) Load(_ context.Context, _ core.Setting, dir string) error {
	return sdk.LoadJSON(filepath.Join(dir, modelFile), &d.model)
}
