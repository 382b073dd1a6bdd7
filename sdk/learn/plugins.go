package learn

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Shape is what a network is told when it is built.
type Shape struct {
	// Labels is how many a word can have, and Types how many event types there are.
	Labels, Types int
	// Width is, for a [Head], that of a word's features.
	Width int
}

// A Network is a component that has weights.
type Network interface {
	// Build adds the weights, with [Weights.Add]. It runs before training, and again before
	// a model's weights are loaded into them.
	Build(w *Weights, shape Shape)
}

// An Encoder is a trainable extractor.
type Encoder interface {
	Network
	// Forward gives the features of a batch that has at least one sentence.
	Forward(batch *core.Batch) Output
}

// A Head is a trainable discriminator. Its loss is the cross-entropy of its scores.
type Head interface {
	Network
	// Forward turns features [words, width] into scores [words, labels]. A word's features
	// are those of all extractors side by side, each the mean over the word's pieces.
	Forward(batch *core.Batch, features torch.Tensor) torch.Tensor
}

// A Student is a [Network] that first draws something from the training set, such as a vocabulary.
type Student interface {
	Study(setting core.Setting, set *core.TrainingSet) error
	// State returns a pointer to all that Study has found. It is saved as JSON, and loaded before Build.
	State() any
}

// Semantic is the plugin of a trainable extractor that reads the sentence. *T must be an
// [Encoder], and may be a [Student]. Its tagged fields are its options, as in [sdk.Options].
type Semantic[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it reads.
	Needs []string
}

// Describe implements [core.Plugin].
func (p Semantic[T]) Describe() core.Description {
	return describe[Encoder, T](core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Needs: p.Needs, Kind: core.KindSemantic, Gives: core.Dense})
}

// New implements [core.Plugin].
func (Semantic[T]) New(options map[string]any) (core.Component, error) {
	network, err := sdk.Configure[T](options)
	x := &encoder{inner: any(network).(Encoder)}
	x.keeper = keeper{weights: &x.Weights, network: x.inner}
	return x, err
}

// Statistical is like [Semantic], for an extractor that draws on the training set.
type Statistical[T any] Semantic[T]

// Describe implements [core.Plugin].
func (p Statistical[T]) Describe() core.Description {
	d := Semantic[T](p).Describe()
	d.Kind = core.KindStatistical
	return d
}

// New implements [core.Plugin].
func (p Statistical[T]) New(options map[string]any) (core.Component, error) {
	return Semantic[T](p).New(options)
}

// Classifier is the plugin of a trainable discriminator over dense features. *T must be a
// [Head], and may be a [Student].
type Classifier[T any] struct {
	Name, Doc, Version string
}

// Describe implements [core.Plugin].
func (p Classifier[T]) Describe() core.Description {
	return describe[Head, T](core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindDiscriminator, Takes: []core.Features{core.Dense}})
}

// New implements [core.Plugin].
func (Classifier[T]) New(options map[string]any) (core.Component, error) {
	network, err := sdk.Configure[T](options)
	d := &head{inner: any(network).(Head)}
	d.keeper = keeper{weights: &d.Weights, network: d.inner}
	return d, err
}

// describe panics at a mistake in a plugin's code, as package sdk does.
func describe[I, T any](d core.Description) core.Description {
	if _, ok := any(new(T)).(I); !ok || d.Name == "" || d.Doc == "" {
		panic("learn: " + d.Name + ": it needs a Name, a Doc, and the methods of " + reflect.TypeFor[I]().String())
	}
	d.Options, d.Prepares, d.Fits, d.Learns = sdk.Options[T](), true, true, true
	return d
}

// A keeper is the [core.Fitter] of a [Network].
type keeper struct {
	weights *Weights
	network Network
	saved   struct {
		Width int `json:"width"`
		State any `json:"state"`
	}
}

const stateFile = "state.json"

func (k *keeper) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	for _, in := range set.Inputs {
		k.saved.Width += in.Width
	}
	if student, ok := k.network.(Student); ok {
		if err := student.Study(setting, set); err != nil {
			return err
		}
		k.saved.State = student.State()
	}
	return k.build(ctx, setting)
}

func (k *keeper) build(ctx context.Context, setting core.Setting) error {
	return k.weights.Begin(ctx, setting, func() {
		k.network.Build(k.weights, Shape{Labels: setting.Types.Labels(), Types: len(setting.Types), Width: k.saved.Width})
	})
}

func (k *keeper) Save(_ context.Context, dir string) error {
	return errors.Join(sdk.SaveJSON(filepath.Join(dir, stateFile), k.saved), k.weights.SaveWeights(dir))
}

func (k *keeper) Load(ctx context.Context, setting core.Setting, dir string) error {
	if student, ok := k.network.(Student); ok {
		k.saved.State = student.State()
	}
	if err := sdk.LoadJSON(filepath.Join(dir, stateFile), &k.saved); err != nil {
		return err
	}
	if err := k.build(ctx, setting); err != nil {
		return err
	}
	return k.weights.LoadWeights(dir)
}

type encoder struct {
	Extractor
	keeper
	inner Encoder
}

func (x *encoder) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	return x.Forward(batch, func() Output { return x.inner.Forward(batch) })
}

type head struct {
	Discriminator
	keeper
	inner Head
}

func (d *head) logProbabilities(batch *core.Batch, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	words := make([]torch.Tensor, len(rows))
	for i := range rows {
		words[i] = PiecesOf(blocks[i:i+1], d.Device).Mean(rows[i])
	}
	return d.inner.Forward(batch, torch.Cat(1, words...)).LogSoftmax()
}

func (d *head) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		return NegativeLogLikelihood(batch, d.logProbabilities(batch, blocks, rows))
	})
}

func (d *head) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	return d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor { return d.logProbabilities(batch, blocks, rows) })
}
