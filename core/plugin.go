package core

import "context"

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
)

// Features is a form of features that extractors give and discriminators take.
type Features string

// The forms of features.
const (
	Dense  Features = "dense"  // rows of numbers
	Sparse Features = "sparse" // very wide rows that are nearly all zero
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
	// Takes lists the forms that a discriminator can use. One that takes none reads
	// only the words, and the host leaves the pipeline's extractors out.
	Takes []Features `json:"takes,omitempty"`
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
	// Solves says that a discriminator that Learns needs no steps if all its features
	// are sparse: it is then fitted to the Blocks of the [TrainingSet].
	Solves bool `json:"solves,omitempty"`
}
