package core

// A Token is a word of a sentence, with its place in the document.
type Token struct {
	Text string
	Span
}

// A Sentence is what components work on. It has at least one token.
type Sentence struct {
	// Document numbers the sentence's document. If the sentence has Labels, it means
	// what it meant in the [TrainingSet]; otherwise it only tells a batch's documents apart.
	Document int
	Tokens   []Token
	// Labels holds each token's gold label. It is nil unless the sentence is from the
	// training set.
	Labels []Label
	// Layers holds what the pipeline's annotators have added.
	Layers Layers
}

// A Batch is the sentences of one training step, or of one call to tag.
type Batch struct {
	Sentences []Sentence
	// Training is set for a step of training by gradient.
	Training bool
	// Share is the part of its step's words that a training batch has, if the step is
	// taken in several batches. Its gradients count for so much. Zero stands for all.
	Share float64
	// Seed is the source of all randomness in a training step, such as dropout. It
	// differs from step to step, and is the same when a step is run again.
	Seed uint64
	// Room is empty, and may be nil. An extractor that appends its block's Values to it
	// saves a copy on their way to another process.
	Room []float32
}

// Words returns how many words the batch has.
func (b *Batch) Words() int {
	n := 0
	for _, s := range b.Sentences {
		n += len(s.Tokens)
	}
	return n
}

// A TrainingSet is what a component is fitted to.
type TrainingSet struct {
	Sentences []Sentence
	// Unlabelled holds, for an extractor, the sentences of the pipeline's raw text.
	Unlabelled []Sentence
	// Inputs describes, for a discriminator, each extractor's blocks.
	Inputs []Input
	// Blocks holds each extractor's features of all the Sentences, for a discriminator
	// that will not be trained by gradient. Otherwise it is nil.
	Blocks []*Block
}

// An Input is what all of an extractor's blocks have in common.
type Input struct {
	Form  Features `json:"form"`
	Width int      `json:"width"`
	Prior bool     `json:"prior,omitempty"`
}
