package core

import "encoding/json"

// A Batch is the sentences of one training step, or of one call to tag.
type Batch struct {
	Sentences []Sentence
	// Inputs holds, for an extractor that takes other extractors' features, a block from each of them.
	Inputs []*Block
	// Training is set for a step of training by gradient.
	Training bool
	// Share is the batch's weight in the loss under gradient accumulation. 0 means 1.
	Share float64
	// Seed is the source of all randomness in a training step, such as dropout. It
	// differs from step to step, and is the same when a step is run again.
	Seed uint64
}

// Words returns how many words the batch has.
func (b *Batch) Words() int {
	n := 0
	for i := range b.Sentences {
		n += len(b.Sentences[i].Tokens)
	}
	return n
}

// Lengths returns how many words each sentence has.
func (b *Batch) Lengths() []int {
	lengths := make([]int, len(b.Sentences))
	for i := range b.Sentences {
		lengths[i] = len(b.Sentences[i].Tokens)
	}
	return lengths
}

// SentenceOfWords returns, for each word of the batch, the number of its sentence.
func (b *Batch) SentenceOfWords() []int {
	numbers := make([]int, 0, b.Words())
	for i := range b.Sentences {
		for range b.Sentences[i].Tokens {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// A TrainingSet is what a component is fitted to.
type TrainingSet struct {
	Sentences []Sentence
	// Unlabelled holds, for an extractor, the sentences of the pipeline's raw text.
	Unlabelled []Sentence
	// Inputs describes the blocks that the component will be given.
	Inputs []Input
	// Blocks holds those blocks for all the Sentences, if the component will not be trained
	// by gradient. Otherwise it is nil.
	Blocks []*Block
}

// An Input is what all of an extractor's blocks have in common.
type Input struct {
	Form  Features `json:"form"`
	Width int      `json:"width"`
}

// UnmarshalJSON also reads an input as the first models store it, with a flag for a prior.
func (in *Input) UnmarshalJSON(data []byte) error {
	var stored struct {
		Form  Features
		Width int
		Prior bool
	}
	err := json.Unmarshal(data, &stored)
	*in = Input{Form: stored.Form, Width: stored.Width}
	if stored.Prior {
		in.Form = Prior
	}
	return err
}
