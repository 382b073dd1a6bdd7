package core

import "context"

// A Component is a plugin with its options set: an [Annotator], an [Extractor], a [Discriminator],
// a [SpanFinder] or an [ArgumentFinder], with any of the optional interfaces of this file. The host
// calls one method of a component at a time. A component that is an io.Closer is closed after its
// last use. The blocks and the gradient that a method is given are good only until it
// returns, except in Fit.
type Component any

// An Extractor turns sentences into features. If its plugin takes features itself, they are in the batch's Inputs.
type Extractor interface {
	Extract(ctx context.Context, batch *Batch) (*Block, error)
}

// A Discriminator labels words, given one block from each of its extractors.
type Discriminator interface {
	// Label returns a prediction for each word of the batch, in order.
	Label(ctx context.Context, batch *Batch, blocks []*Block) ([]Prediction, error)
}

// A SpanFinder is a discriminator that gives triggers as spans, and not as a label for each word.
type SpanFinder interface {
	// FindSpans returns the triggers of each sentence. They may overlap, and several may share a span.
	FindSpans(ctx context.Context, batch *Batch, blocks []*Block) ([][]TokenSpan, error)
}

// An ArgumentFinder gives triggers their arguments and attributes, given one block from each of its extractors.
type ArgumentFinder interface {
	// FindArguments returns the Events of each sentence, in order, with those filled in.
	FindArguments(ctx context.Context, batch *Batch, blocks []*Block) ([][]Event, error)
}

// A Setting is what a component is told about the run that it is part of.
type Setting struct {
	Types Types
	// Schema is zero unless the pipeline finds arguments.
	Schema Schema
	// Seed is the source of all randomness in fitting, such as the first weights.
	Seed uint64
	// Loading says that the first weights will be replaced by saved ones, and so need not be drawn.
	Loading bool
	// Device is "auto", "cpu", "cuda" or "cuda:N".
	Device string
}

// A Preparer needs something that may have to be installed or downloaded. Prepare
// gets it ahead of time, and tells with [Say] what it found. Only set-up calls
// Prepare, so Fit and Load must also get what they need.
type Preparer interface {
	Prepare(ctx context.Context) error
}

// A Fitter draws on the training set, or otherwise has state that belongs in a model.
// The host calls either Fit or Load, once, before it asks for features or labels.
type Fitter interface {
	// Fit must give the same state whenever it gets the same arguments.
	Fit(ctx context.Context, setting Setting, set *TrainingSet) error
	// Save writes all that Load needs into an empty folder.
	Save(ctx context.Context, dir string) error
	// Load must need neither the network nor any file outside dir.
	Load(ctx context.Context, setting Setting, dir string) error
}

// A Learner learns by gradient. In a training step the extractors run forward, the
// discriminator returns its loss and a gradient for each block, the extractors run
// backward, and then every learner takes a Step.
type Learner interface {
	Fitter
	// Step applies the sum of the gradients since the last Step, and forgets them.
	Step(ctx context.Context, step Step) error
	// Checkpoint writes the weights and the optimizer's state into an empty folder.
	Checkpoint(ctx context.Context, dir string) error
	// Restore, called after Fit, returns to a checkpoint.
	Restore(ctx context.Context, dir string) error
}

// A Step says how to apply gradients.
type Step struct {
	// Rate is the learning rate, with its schedule applied.
	Rate float64
	// OwnRate is zero unless the pipeline leaves the rate to its components. A learner that knows
	// which rate suits its weights then multiplies that by OwnRate, and uses it in place of Rate.
	OwnRate     float64
	WeightDecay float64 // decoupled, as in AdamW
	Scale       float64 // multiplies the gradients first; below 1 when they are clipped
	// Plain asks for no optimizer: take Rate times the gradient from the weights. The
	// conformance kit checks gradients with it.
	Plain bool
}

// A Report is a learner's account of one backward pass.
type Report struct {
	Loss        float64 // its own part of the loss, per word of the batch
	SquaredNorm float64 // the sum of the squares of its weights' gradients so far
	// InputGradients holds, from an extractor that takes features, the gradient of each of the
	// batch's Inputs. That of a block that is not dense may be empty.
	InputGradients [][]float32
}

// A LearningExtractor is trained through the gradient of its features.
type LearningExtractor interface {
	Extractor
	Learner
	// Backward takes the gradient of the loss with respect to the
	// Values of the last training block, and adds that of any loss of its own.
	Backward(ctx context.Context, gradient []float32) (Report, error)
}

// A LearningDiscriminator is a [Discriminator], a [SpanFinder] or an [ArgumentFinder] with a loss to minimise.
type LearningDiscriminator interface {
	Learner
	// Loss runs forward and backward, and returns the gradient of each block's Values.
	// That of a block that is not dense may be empty.
	Loss(ctx context.Context, batch *Batch, blocks []*Block) (Report, [][]float32, error)
}
