// Package sdk turns a Go struct into a plugin. The struct's tagged fields are the
// plugin's options (see [Options]), and its methods, those of the interfaces in
// package core, are what it can do.
package sdk

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// Serve is the whole of a plugin's main function. It answers the host that started
// this process, and returns when the host is done. Print nothing to standard output
// before it.
//
// If the program is run with the argument --debug, as under a debugger, it waits for
// hosts to attach, and prints how.
func Serve(p core.Plugin) {
	d := p.Describe() // so that a mistake in the plugin's declaration shows at once
	if !slices.Contains(os.Args[1:], "--debug") {
		if !wire.Hosted() {
			fmt.Fprintf(os.Stderr, "This is a plugin of Evoke; see: evoke plugins describe %s\nTo debug it, "+
				"run it with --debug.\n", d.Name)
			os.Exit(1)
		}
		wire.Serve(p)
		return
	}
	dir, err := cache.Dir()
	if err == nil {
		err = wire.ServeAlone(p, filepath.Join(dir, "attach"))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Annotator is the plugin of an annotator. *T must be a [core.Annotator].
type Annotator[T any] struct {
	Name, Doc, Version string
	// Layers lists those that it adds.
	Layers []string
}

// Describe implements [core.Plugin].
func (p Annotator[T]) Describe() core.Description {
	require(is[core.Annotator, T](), p.Name, "it needs the Annotate method of core.Annotator")
	return describe[T](core.Description{
		Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindAnnotator, Layers: p.Layers,
	})
}

// New implements [core.Plugin].
func (Annotator[T]) New(options map[string]any) (core.Component, error) { return Configure[T](options) }

// Semantic is the plugin of an extractor that reads the sentence. *T must be a
// [core.Extractor], which gives dense features, or a [SparseExtractor].
type Semantic[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it always reads.
	Needs []string
	// Gives may be [core.Prior], for a [core.Extractor] whose blocks are priors.
	Gives core.Features
	// Takes lists the forms of features that a [core.Extractor] reads from other extractors, if any.
	Takes []core.Features
	// Pooled, Context, Seedless and Variants are as in [core.Description].
	Pooled, Context, Seedless bool
	Variants                  []core.Variant
}

// Describe implements [core.Plugin].
func (p Semantic[T]) Describe() core.Description {
	return describeExtractor[T](core.Description{
		Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindSemantic,
		Needs: p.Needs, Gives: p.Gives, Takes: p.Takes,
		Pooled: p.Pooled, Context: p.Context, Seedless: p.Seedless, Variants: p.Variants,
	})
}

// New implements [core.Plugin].
func (Semantic[T]) New(options map[string]any) (core.Component, error) {
	return newExtractor[T](options)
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
func (Statistical[T]) New(options map[string]any) (core.Component, error) {
	return newExtractor[T](options)
}

func newExtractor[T any](options map[string]any) (core.Component, error) {
	x, err := Configure[T](options)
	if sparse, ok := any(x).(SparseExtractor); ok && err == nil {
		return &numbered{inner: sparse}, nil
	}
	return x, err
}

// Discriminator is the plugin of a discriminator. *T must be a [core.Discriminator] or a [core.SpanFinder].
type Discriminator[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it always reads.
	Needs []string
	// Takes lists the forms of features that it can use. With none, it reads only words.
	Takes []core.Features
	// Pooled, Context, Solves and Seedless are as in [core.Description].
	Pooled, Context, Solves, Seedless bool
}

// Describe implements [core.Plugin].
func (p Discriminator[T]) Describe() core.Description {
	d := describe[T](core.Description{
		Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindDiscriminator, Needs: p.Needs,
		Takes: p.Takes, Pooled: p.Pooled, Context: p.Context, Solves: p.Solves, Seedless: p.Seedless,
	})
	d.Learns = is[core.LearningDiscriminator, T]()
	d.Spans = is[core.SpanFinder, T]()
	require(d.Spans || is[core.Discriminator, T](), p.Name,
		"it needs the Label method of core.Discriminator, or FindSpans of core.SpanFinder")
	return d
}

// New implements [core.Plugin].
func (Discriminator[T]) New(options map[string]any) (core.Component, error) {
	return Configure[T](options)
}

// Arguments is the plugin of a finder of arguments and attributes. *T must be a [core.ArgumentFinder].
type Arguments[T any] struct {
	Name, Doc, Version string
	// Needs lists the layers that it always reads.
	Needs []string
	// Takes lists the forms of features that it can use. With none, it reads only words and triggers.
	Takes []core.Features
	// Pooled, Context and Seedless are as in [core.Description].
	Pooled, Context, Seedless bool
}

// Describe implements [core.Plugin].
func (p Arguments[T]) Describe() core.Description {
	require(is[core.ArgumentFinder, T](), p.Name, "it needs the FindArguments method of core.ArgumentFinder")
	return describe[T](core.Description{
		Name: p.Name, Doc: p.Doc, Version: p.Version, Kind: core.KindArguments, Needs: p.Needs, Takes: p.Takes,
		Pooled: p.Pooled, Context: p.Context, Seedless: p.Seedless, Learns: is[core.LearningDiscriminator, T](),
	})
}

// New implements [core.Plugin].
func (Arguments[T]) New(options map[string]any) (core.Component, error) { return Configure[T](options) }

func describeExtractor[T any](d core.Description) core.Description {
	d = describe[T](d)
	if is[SparseExtractor, T]() {
		require(d.Takes == nil && d.Gives == "", d.Name, "an sdk.SparseExtractor sets neither Takes nor Gives")
		d.Gives = core.Sparse
		d.Fits = true
		d.Testifies = true
		d.Updates = false
		return d
	}
	require(is[core.Extractor, T](), d.Name, "it needs the Extract method of core.Extractor or of sdk.SparseExtractor")
	d.Gives = cmp.Or(d.Gives, core.Dense)
	d.Learns = is[core.LearningExtractor, T]()
	return d
}

func describe[T any](d core.Description) core.Description {
	require(d.Name != "" && d.Doc != "", d.Name, "it needs a Name and a Doc")
	d.Options = Options[T]()
	d.Prepares = is[core.Preparer, T]()
	d.Fits = is[core.Fitter, T]()
	d.Explains = is[core.Explainer, T]()
	d.Testifies = is[core.Witness, T]()
	d.Updates = is[core.Updater, T]()
	_, hasFit := reflect.TypeFor[*T]().MethodByName("Fit")
	require(d.Fits || !hasFit, d.Name, "it has a Fit method, so it needs all of Fit, Save and Load as in core.Fitter")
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
