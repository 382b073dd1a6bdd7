package core

import "strings"

// A Token is a word of a sentence, with its place in the document.
type Token struct {
	Text string
	Span
}

// Phrase spells tokens in lower case, with a space between them.
func Phrase(tokens []Token) string {
	words := make([]string, len(tokens))
	for i, token := range tokens {
		words[i] = strings.ToLower(token.Text)
	}
	return strings.Join(words, " ")
}

// A Sentence is what components work on. It has at least one token.
type Sentence struct {
	// Document numbers the sentence's document. If the sentence has Labels, it means
	// what it meant in the [TrainingSet]; otherwise it only tells a batch's documents apart.
	Document int
	// Position numbers the sentence within its document, from 0.
	Position int
	Tokens   []Token
	// Before and After are the tokens of the neighbouring sentences, and are empty at the ends of
	// a document. They are set only if a plugin of the pipeline asks for [Description.Context].
	Before, After []Token
	// Layers holds what the pipeline's annotators have added.
	Layers Layers
	// Events is for an [ArgumentFinder]. In tagging it holds the triggers whose arguments are wanted.
	// In the training set it holds the gold events.
	Events []Event

	// The rest is set only in sentences of the training set.

	// Targets holds the gold triggers that start and end at the edges of tokens. They may
	// overlap, and several may share a span.
	Targets []TokenSpan
	// Labels is the B-I-O view of the Targets: a label for each token.
	Labels []Label
	// Ignored is nil, or marks the tokens whose true label is not known, such as those of a trigger
	// that Labels cannot express. They are labelled [Outside], but no loss or count should learn that.
	Ignored []bool
	// Soft is nil, or holds a probability for each label of each token, as [tokens, labels].
	// A loss that can use it should prefer it to Labels.
	Soft []float32
	// Occurrences is zero, except in an entry of a word list, which stands for this many
	// occurrences of the whole word or phrase. A phrase says nothing of its words on their own.
	Occurrences int
}

// Ignores reports whether the true label of a token is not known.
func (s *Sentence) Ignores(token int) bool { return s.Ignored != nil && s.Ignored[token] }

// A TokenSpan is a trigger within one sentence, gold or predicted.
type TokenSpan struct {
	// Start and End count the sentence's tokens from 0, and End is excluded.
	Start, End int
	// Type counts from 1, as in [Types].
	Type int
	// Score is the probability that it is a trigger of that type. It is 1 for a hard target.
	Score float32
}
