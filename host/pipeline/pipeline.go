// Package pipeline reads pipeline files and checks them against what their plugins
// say of themselves.
package pipeline

import (
	"maps"
	"regexp"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A Pipeline is a checked pipeline file, with every default filled in. Each extractor comes after its sources.
type Pipeline struct {
	Annotators    []Component `json:"annotators,omitempty"`
	Extractors    []Component `json:"extractors"`
	Discriminator Component   `json:"discriminator"`
	// Arguments is nil for a pipeline that finds only triggers.
	Arguments *Component `json:"arguments,omitempty"`
	Training  Training   `json:"training"`
	// Types renames the types of all gold triggers, in training and in scoring.
	Types core.Renaming `json:"types,omitempty"`
	// Approximation says that it only approximates the published system whose name it bears.
	Approximation bool `json:"approximation,omitempty"`
	// Unused names the file's extractors and annotators whose output nothing reads.
	// They are not among the components.
	Unused []string `json:"-"`
}

// A Component is one use of a plugin.
type Component struct {
	Name       string         `json:"name"`
	Plugin     string         `json:"plugin"`
	Version    string         `json:"version"`
	RateFactor float64        `json:"learning_rate_factor"`
	Frozen     bool           `json:"frozen,omitempty"`
	Options    map[string]any `json:"options"`
	// Input names the extractors whose features it takes. See [Pipeline.SourcesOf].
	Input []string `json:"input,omitempty"`

	Description core.Description `json:"-"`
	given       map[string]bool  // the options that were set, not defaulted
}

// Training is a pipeline's [training] table.
type Training struct {
	Epochs       int     `toml:"epochs" json:"epochs" default:"0" min:"0" max:"100000" help:"the maximum number of passes over the training set; 0 chooses between 4 and 20, with more for a smaller set"`
	BatchSize    int     `toml:"batch_size" json:"batch_size" default:"16" min:"1" max:"100000" help:"the number of sentences in a training step"`
	Accumulate   int     `toml:"accumulate" json:"accumulate" default:"1" min:"1" max:"100000" help:"gradient accumulation: split each batch into this many parts, which gives the same gradient in less memory"`
	LearningRate float64 `toml:"learning_rate" json:"learning_rate" default:"0" min:"0" max:"10" help:"Adam's peak learning rate; 0 lets each component use its own default"`
	Warmup       float64 `toml:"warmup" json:"warmup" default:"0.1" min:"0" max:"1" help:"the fraction of training over which the learning rate rises from zero"`
	Schedule     string  `toml:"schedule" json:"schedule" default:"linear" choices:"linear,constant" help:"whether the learning rate falls linearly to zero after warm-up, or stays constant"`
	WeightDecay  float64 `toml:"weight_decay" json:"weight_decay" default:"0" min:"0" max:"1" help:"decoupled weight decay, as in AdamW, applied to the weight matrices"`
	Clip         float64 `toml:"clip" json:"clip" default:"1" min:"0" help:"gradient clipping: the maximum norm of all components' gradients together; 0 turns it off"`
	Patience     int     `toml:"patience" json:"patience" default:"3" min:"0" help:"early stopping: stop after this many epochs without a better dev F1; 0 turns it off"`
	DevShare     float64 `toml:"dev_share" json:"dev_share" default:"0.1" min:"0" max:"0.5" help:"the fraction of training documents held out when no dev set is given"`
	SoftLabels   bool    `toml:"soft_labels" json:"soft_labels,omitempty" help:"take the score of a training trigger as its probability, as when learning from another model's output"`
	RawText      string  `toml:"raw_text" json:"raw_text" path:"file-or-folder" help:"extra unlabelled text, for extractors that induce word clusters"`
	ExtraCorpus  string  `toml:"extra_corpus" json:"extra_corpus,omitempty" path:"file-or-folder" help:"a further labelled corpus, which adds to the counts but is not trained on"`
	WordList     string  `toml:"word_list" json:"word_list,omitempty" path:"file" help:"a table with the columns word, type and perhaps count; its words are tagged as it says, unless training contradicts it"`
}

// Components returns the annotators, the extractors and then the [Pipeline.Heads].
func (p *Pipeline) Components() []*Component {
	var all []*Component
	for _, some := range [][]Component{p.Annotators, p.Extractors} {
		for i := range some {
			all = append(all, &some[i])
		}
	}
	return append(all, p.Heads()...)
}

// Heads returns the discriminator, and then any finder of arguments.
func (p *Pipeline) Heads() []*Component {
	if p.Arguments == nil {
		return []*Component{&p.Discriminator}
	}
	return []*Component{&p.Discriminator, p.Arguments}
}

// Clone returns a copy whose options can be changed.
func (p *Pipeline) Clone() *Pipeline {
	clone := *p
	clone.Annotators = slices.Clone(p.Annotators)
	clone.Extractors = slices.Clone(p.Extractors)
	if p.Arguments != nil {
		clone.Arguments = new(*p.Arguments)
	}
	for _, c := range clone.Components() {
		c.Options = maps.Clone(c.Options)
	}
	return &clone
}

// Updates reports whether any component can take in more sentences without training.
func (p *Pipeline) Updates() bool {
	return slices.ContainsFunc(p.Components(), func(c *Component) bool { return c.Description.Updates })
}

// Role returns the table that a kind of plugin belongs in.
func Role(kind core.Kind) string {
	if kind == core.KindSemantic || kind == core.KindStatistical {
		return "extractor"
	}
	return string(kind)
}

var namePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

// ValidName reports whether a plugin or a component may have the name. A valid name
// is safe as part of a file's name.
func ValidName(name string) bool { return namePattern.MatchString(name) }
