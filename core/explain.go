package core

import (
	"cmp"
	"context"
	"slices"
)

// An Explainer is a discriminator that can say why it labels words as it does.
type Explainer interface {
	// Explain takes what Label takes, and returns an explanation for each of the words,
	// which are numbered through the batch from 0.
	Explain(ctx context.Context, batch *Batch, blocks []*Block, words []int) ([]Explanation, error)
}

// An Explanation tells why a word got one label and not its closest rival.
type Explanation struct {
	// Leading holds the word's label and score as Label gives them, then the rival's, then
	// any others. It has only the first if no other label was possible.
	Leading []Prediction `json:"leading"`
	// Margins has one element, or one for each piece of the word. It may be empty.
	Margins []Margin `json:"margins,omitempty"`
}

// Rank orders predictions by falling score, in place, and returns them.
func Rank(predictions []Prediction) []Prediction {
	slices.SortStableFunc(predictions, func(a, b Prediction) int { return cmp.Compare(b.Score, a.Score) })
	return predictions
}

// A Margin is how far the label leads its rival, in the discriminator's own units.
type Margin struct {
	Value float64 `json:"value"`
	// Parts add up to Value.
	Parts []Part `json:"parts"`
}

// A Part is one source of a margin.
type Part struct {
	// Block numbers the extractor's block from 0. It is -1 for something of the
	// discriminator's own, such as a bias, which Note then names.
	Block int `json:"block"`
	// Column is a feature of a sparse block, or -1 for the block as a whole.
	Column int32 `json:"column"`
	// Offset is the place of the word that has the feature, from the word explained.
	Offset int     `json:"offset,omitempty"`
	Note   string  `json:"note,omitempty"`
	Value  float64 `json:"value"`
}

// OwnPart returns a [Part] that comes from no block.
func OwnPart(note string, value float64) Part {
	return Part{Block: -1, Column: -1, Note: note, Value: value}
}

// A Witness is a component that can say what it knows, for explanations.
type Witness interface {
	// Testify answers for each of the words, and for each of the columns of its sparse block.
	Testify(ctx context.Context, words []string, columns []int32) (Testimony, error)
}

// Testimony is a witness's answer. Each list is empty if it has nothing of that kind to say.
type Testimony struct {
	// Pieces spells the pieces of each word.
	Pieces [][]string `json:"pieces,omitempty"`
	// Counts says how often each word had each type in training, with Other at 0.
	Counts [][]int `json:"counts,omitempty"`
	// Weights says how far each word's counts are trusted, from 0 to 1.
	Weights []float64 `json:"weights,omitempty"`
	// Columns names each column.
	Columns []string `json:"columns,omitempty"`
}

// An Updater is a component whose state is counts, which can grow without training.
type Updater interface {
	Fitter
	// Update, called after Load, or after Fit and before any step, adds labelled sentences.
	// They are from other documents than the training set's, or are entries of a word list.
	Update(ctx context.Context, sentences []Sentence) error
}
