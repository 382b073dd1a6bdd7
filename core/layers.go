package core

import "context"

// Layers holds annotations by name, each with a value for every word.
type Layers map[string][]string

// The layers that the built-in plugins give and need. Their values are those of
// spaCy's English models.
const (
	LayerTag        = "tag"        // a Penn Treebank part of speech
	LayerLemma      = "lemma"      // in lower case
	LayerHead       = "head"       // the number of the word's head in its sentence, from 0; the root's own
	LayerDependency = "dependency" // the word's relation to its head: nsubj, dobj, prep, ...
	LayerTime       = "time"       // B, I or O, over time expressions
	LayerEntity     = "entity"     // B-I-O over named entities, with their types: B-PERSON, I-GPE, O, ...
)

// An Annotator adds layers to sentences, for the extractors that need them.
type Annotator interface {
	// Annotate returns each layer that its plugin gives, for all the batch's words in order.
	Annotate(ctx context.Context, batch *Batch) (Layers, error)
}
