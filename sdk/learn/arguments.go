package learn

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// An ArgumentNetwork is a trainable finder of arguments and attributes. It takes features
// [words, width] as a [Head] does, and gets only batches that have at least one event.
type ArgumentNetwork interface {
	Network
	// Loss returns the loss per word, against the sentences' Events.
	Loss(batch *core.Batch, features torch.Tensor) torch.Tensor
	// Find returns the batch's [Triggers], with their arguments and attributes filled in.
	Find(batch *core.Batch, features torch.Tensor) [][]core.Event
}

// Triggers returns a copy of each sentence's events, without arguments or attributes.
func Triggers(batch *core.Batch) [][]core.Event {
	events := make([][]core.Event, len(batch.Sentences))
	for i, s := range batch.Sentences {
		for _, e := range s.Events {
			events[i] = append(events[i], core.Event{Trigger: e.Trigger})
		}
	}
	return events
}

// Arguments is the plugin of a trainable finder of arguments. *T must be an [ArgumentNetwork], and may be a [Student].
type Arguments[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it reads.
	Needs []string
}

// Describe implements [core.Plugin].
func (p Arguments[T]) Describe() core.Description {
	d := core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindArguments, Needs: p.Needs}
	return describe[ArgumentNetwork, T](takingFeatures(d))
}

// New implements [core.Plugin].
func (Arguments[T]) New(options map[string]any) (core.Component, error) {
	network, err := sdk.Configure[T](options)
	f := &argumentFinder{inner: any(network).(ArgumentNetwork)}
	f.fitter = fitter{weights: &f.Weights, network: f.inner}
	return f, err
}

// An argumentFinder is the component of an [ArgumentNetwork].
type argumentFinder struct {
	Discriminator
	fitter
	inner ArgumentNetwork
}

func hasEvents(batch *core.Batch) bool {
	return slices.ContainsFunc(batch.Sentences, func(s core.Sentence) bool { return len(s.Events) > 0 })
}

func (f *argumentFinder) Loss(
	_ context.Context, batch *core.Batch, blocks []*core.Block,
) (core.Report, [][]float32, error) {
	return f.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		if !hasEvents(batch) {
			return rows[0].Sum().Scale(0)
		}
		return f.inner.Loss(batch, torch.Cat(1, rows...))
	})
}

func (f *argumentFinder) FindArguments(
	_ context.Context, batch *core.Batch, blocks []*core.Block,
) (events [][]core.Event, err error) {
	if !hasEvents(batch) {
		return Triggers(batch), nil
	}
	err = f.Infer(batch, blocks, func(rows []torch.Tensor) { events = f.inner.Find(batch, torch.Cat(1, rows...)) })
	return events, err
}
