package core

// A Token is a word of a sentence, with its place in the document.
type Token struct {
	Text string
	Span
}

// A Sentence is what components work on. It has at least one token.
type Sentence struct {
	// Document numbers the sentence's document. In a training batch it means what it
	// meant in the [TrainingSet]; otherwise it only tells a batch's documents apart.
	Document int
	Tokens   []Token
	// Labels holds each token's gold label. It is nil outside training.
	Labels []Label
}

// A Batch is the sentences of one training step, or of one call to tag.
type Batch struct {
	Sentences []Sentence
	Training  bool
	// Seed is the source of all randomness in a training step, such as dropout. It
	// differs from step to step, and is the same when a step is run again.
	Seed uint64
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
	// Inputs holds, for a discriminator, the width of each extractor's blocks.
	Inputs []int
}
