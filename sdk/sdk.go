// Package sdk turns a Go struct into a plugin. The struct's tagged fields are the
// plugin's options (see [Options]), and its methods, those of the interfaces in
// package core, are what it can do.
package sdk

import (
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// Serve is the whole of a plugin's main function. It answers the host that started
// this process, and returns when the host is done. Print nothing to standard output
// before it.
func Serve(p core.Plugin) {
	p.Describe() // so that a mistake in the plugin's declaration shows at once
	wire.Serve(p)
}

// Semantic is the plugin of an extractor that reads the sentence. *T must be a
// [core.Extractor].
type Semantic[T any] struct {
	Name, Doc, Version string
}

// Describe implements [core.Plugin].
func (p Semantic[T]) Describe() core.Description {
	return describeExtractor[T](core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindSemantic})
}

// New implements [core.Plugin].
func (Semantic[T]) New(options map[string]any) (core.Component, error) { return Configure[T](options) }

// Statistical is the plugin of an extractor that draws on the training set. *T must
// be a [core.Extractor].
type Statistical[T any] struct {
	Name, Doc, Version string
}

// Describe implements [core.Plugin].
func (p Statistical[T]) Describe() core.Description {
	return describeExtractor[T](core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindStatistical})
}

// New implements [core.Plugin].
func (Statistical[T]) New(options map[string]any) (core.Component, error) {
	return Configure[T](options)
}

// Discriminator is the plugin of a discriminator. *T must be a [core.Discriminator].
type Discriminator[T any] struct {
	Name, Doc, Version string
	// Takes lists the forms of features that it can use. With none, it reads only words.
	Takes []core.Features
}

// Describe implements [core.Plugin].
func (p Discriminator[T]) Describe() core.Description {
	d := describe[T](core.Description{Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindDiscriminator, Takes: p.Takes})
	d.Learns = is[core.LearningDiscriminator, T]()
	require(is[core.Discriminator, T](), p.Name, "it needs the Label method of core.Discriminator")
	return d
}

// New implements [core.Plugin].
func (Discriminator[T]) New(options map[string]any) (core.Component, error) {
	return Configure[T](options)
}

func describeExtractor[T any](d core.Description) core.Description {
	d = describe[T](d)
	d.Gives, d.Learns = core.Dense, is[core.LearningExtractor, T]()
	require(is[core.Extractor, T](), d.Name, "it needs the Extract method of core.Extractor")
	return d
}

func describe[T any](d core.Description) core.Description {
	require(d.Name != "" && d.Doc != "", d.Name, "it needs a Name and a Doc")
	d.Options = Options[T]()
	d.Prepares, d.Fits = is[core.Preparer, T](), is[core.Fitter, T]()
	return d
}

func is[I, T any]() bool {
	_, ok := any(new(T)).(I)
	return ok
}

// require panics at a mistake in a plugin's code, which no user can mend.
func require(ok bool, name, message string) {
	if !ok {
		panic(fmt.Sprintf("sdk: %q: %s", name, message))
	}
}
