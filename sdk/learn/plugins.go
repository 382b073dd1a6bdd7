package learn

import (
	"reflect"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Shape is what a network is told when it is built.
type Shape struct {
	// Labels is how many a word can have, and Types how many event types there are.
	Labels, Types int
	// Width is, for a network that takes features, that of a word's features.
	Width int
	// TypeNames and Schema are as in [core.Setting].
	TypeNames core.Types
	Schema    core.Schema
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

// A Stage is a trainable extractor that reads other extractors' features.
type Stage interface {
	Network
	// Forward gives the features of a batch that has at least one sentence. It takes
	// features [words, width] as a [Head] does, and their gradient flows back.
	Forward(batch *core.Batch, features torch.Tensor) Output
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

// Semantic is the plugin of a trainable extractor that reads the sentence. *T must be an [Encoder]
// or a [Stage], and may be a [Student]. Its tagged fields are its options, as in [sdk.Options].
type Semantic[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it reads.
	Needs []string
	// Context is as in [core.Description].
	Context bool
}

// Describe implements [core.Plugin].
func (p Semantic[T]) Describe() core.Description {
	d := core.Description{
		Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindSemantic,
		Needs: p.Needs, Context: p.Context, Gives: core.Dense,
	}
	if _, ok := any(new(T)).(Stage); ok {
		return describe[Stage, T](takingFeatures(d))
	}
	return describe[Encoder, T](d)
}

// takingFeatures describes a network that takes one dense row for each word.
func takingFeatures(d core.Description) core.Description {
	d.Takes = []core.Features{core.Dense}
	d.Pooled = true
	return d
}

// New implements [core.Plugin].
func (Semantic[T]) New(options map[string]any) (core.Component, error) {
	network, err := sdk.Configure[T](options)
	x := &extractor{}
	x.fitter = fitter{weights: &x.Weights, network: any(network).(Network)}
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
	d := core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindDiscriminator}
	return describe[Head, T](takingFeatures(d))
}

// New implements [core.Plugin].
func (Classifier[T]) New(options map[string]any) (core.Component, error) {
	network, err := sdk.Configure[T](options)
	d := &head{inner: any(network).(Head)}
	d.fitter = fitter{weights: &d.Weights, network: d.inner}
	return d, err
}

// describe panics at a mistake in a plugin's code, as package sdk does.
func describe[I, T any](d core.Description) core.Description {
	if _, ok := any(new(T)).(I); !ok || d.Name == "" || d.Doc == "" {
		panic("learn: " + d.Name + ": it needs a Name, a Doc, and the methods of " + reflect.TypeFor[I]().String())
	}
	d.Options = sdk.Options[T]()
	d.Prepares = true
	d.Fits = true
	d.Learns = true
	return d
}
