package core

// A Plugin makes components. Package sdk builds one from a Go struct.
type Plugin interface {
	Describe() Description
	// New makes a component. Options has a value for each option of the description.
	New(options map[string]any) (Component, error)
}

// Kind is the part that a plugin plays in a pipeline.
type Kind string

// The kinds of plugin.
const (
	KindSemantic      Kind = "semantic"    // an extractor that reads the sentence
	KindStatistical   Kind = "statistical" // an extractor that draws on the training set
	KindDiscriminator Kind = "discriminator"
)

// Features is a form of features that extractors give and discriminators take.
type Features string

// Dense features are rows of numbers.
const Dense Features = "dense"

// A Description is all that the host knows of a plugin before it starts it.
type Description struct {
	Name    string   `json:"name"`
	Version string   `json:"version,omitempty"`
	Doc     string   `json:"doc"`
	Kind    Kind     `json:"kind"`
	Options []Option `json:"options,omitempty"`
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
}
