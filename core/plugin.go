package core

import (
	"context"
	"fmt"
	"slices"
)

// A Plugin makes components. Package sdk builds one from a Go struct.
type Plugin interface {
	Describe() Description
	// New makes a component. Options has a value for each option of the description.
	New(options map[string]any) (Component, error)
}

// A Program is a plugin that is not written in Go. The host starts its command, and
// never calls New.
type Program interface {
	Plugin
	// Command installs the program if it must, and returns the command that serves it.
	Command(ctx context.Context) ([]string, error)
}

// Kind is the part that a plugin plays in a pipeline.
type Kind string

// The kinds of plugin.
const (
	KindAnnotator     Kind = "annotator"
	KindSemantic      Kind = "semantic"    // an extractor that reads the sentence
	KindStatistical   Kind = "statistical" // an extractor that draws on the training set
	KindDiscriminator Kind = "discriminator"
	KindArguments     Kind = "arguments" // an [ArgumentFinder]
)

// Features is a form of features that extractors give, and that discriminators and other extractors take.
type Features string

// The forms of features.
const (
	Dense  Features = "dense"  // rows of numbers
	Sparse Features = "sparse" // very wide rows that are nearly all zero
	// Prior is a row with a score for each label, in logits. A discriminator that takes priors
	// adds them to its own scores in tagging; in training they are not computed, and their blocks
	// have no rows. A component that takes dense features but no priors gets them as features.
	Prior Features = "prior"
)

// A Description is all that the host knows of a plugin before it starts it.
type Description struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Code is a hash of the plugin's source files, if its executable does not hold them.
	Code    string   `json:"code,omitempty"`
	Doc     string   `json:"doc"`
	Kind    Kind     `json:"kind"`
	Options []Option `json:"options,omitempty"`
	// Layers lists those that an annotator adds. Needs lists those that a plugin reads
	// whatever its options are.
	Layers []string `json:"layers,omitempty"`
	Needs  []string `json:"needs,omitempty"`
	// Gives is the form of an extractor's features.
	Gives Features `json:"gives,omitempty"`
	// Takes lists the forms that it can use. An extractor that takes any reads other extractors'
	// features. A discriminator that takes none reads only the words.
	Takes []Features `json:"takes,omitempty"`
	// Pooled asks for one row a word in what it takes. The host then averages each word's pieces.
	Pooled bool `json:"pooled,omitempty"`
	// Context asks for each sentence's neighbours, and for batches made of runs of consecutive sentences.
	Context bool `json:"context,omitempty"`
	// Spans says that a discriminator is a [SpanFinder].
	Spans bool `json:"spans,omitempty"`
	// Prepares, Fits and Learns say whether its components are a [Preparer], a
	// [Fitter] and a [Learner].
	Prepares bool `json:"prepares,omitempty"`
	Fits     bool `json:"fits,omitempty"`
	Learns   bool `json:"learns,omitempty"`
	// Explains, Testifies and Updates say whether they are an [Explainer], a [Witness]
	// and an [Updater].
	Explains  bool `json:"explains,omitempty"`
	Testifies bool `json:"testifies,omitempty"`
	Updates   bool `json:"updates,omitempty"`
	// Solves says that a discriminator that Learns needs no steps if none of its features
	// are dense: it is then fitted to the Blocks of the [TrainingSet].
	Solves bool `json:"solves,omitempty"`
	// Seedless says that a [Fitter] gives the same state for any seed, unless it takes steps. An experiment
	// trains a pipeline of such components only once for all its seeds.
	Seedless bool `json:"seedless,omitempty"`
	// Variants lists the values of options that change the description.
	Variants []Variant `json:"variants,omitempty"`
}

// A Variant is how a plugin differs when one of its options has a certain value.
type Variant struct {
	Option string `json:"option"`
	// Value is written as on a command line: "prior", "true", "2".
	Value string `json:"value"`
	// Gives, unless empty, replaces that of the description.
	Gives Features `json:"gives,omitempty"`
	// Fixed says that it then has no weights to learn.
	Fixed bool `json:"fixed,omitempty"`
	// Context says that it then asks for [Description.Context].
	Context bool `json:"context,omitempty"`
	// Seeded says that it is then not [Description.Seedless].
	Seeded bool `json:"seeded,omitempty"`
}

// With returns the description of a component that has these options.
func (d Description) With(options map[string]any) Description {
	for _, v := range d.Variants {
		if fmt.Sprint(options[v.Option]) != v.Value {
			continue
		}
		if v.Gives != "" {
			d.Gives = v.Gives
		}
		d.Learns = d.Learns && !v.Fixed
		d.Seedless = d.Seedless && !v.Seeded
		d.Context = d.Context || v.Context
	}
	return d
}

// Accepts reports whether the plugin can be given features of a form.
func (d Description) Accepts(form Features) bool {
	return slices.Contains(d.Takes, form) || form == Prior && slices.Contains(d.Takes, Dense)
}
