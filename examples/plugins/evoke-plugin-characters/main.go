// Command evoke-plugin-characters is a trainable extractor: a convolution over the
// characters of each word, with max-pooling.
package main

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

var plugin = learn.Semantic[characters]{
	Name: "characters", Version: "1",
	Doc: "a convolution over the characters of each word",
}

type characters struct {
	Width   int     `toml:"width" default:"64" min:"1" help:"how many filters there are"`
	Span    int     `toml:"span" default:"3" min:"1" max:"3" help:"how many characters a filter sees"`
	Dropout float64 `toml:"dropout" default:"0.1" min:"0" max:"0.9" help:"dropout on the features"`

	alphabet            []rune // of the training set, in order
	table, filter, bias torch.Tensor
}

const (
	embedding = 24
	// The table's first two rows are for a word's edge, and for a character that training lacks.
	edge     = 0
	unknown  = 1
	reserved = 2
)

// Study finds the alphabet, and State lets the SDK save it.
func (x *characters) Study(_ core.Setting, set *core.TrainingSet) error {
	for _, s := range set.Sentences {
		for _, token := range s.Tokens {
			for _, r := range token.Text {
				if at, ok := slices.BinarySearch(x.alphabet, r); !ok {
					x.alphabet = slices.Insert(x.alphabet, at, r)
				}
			}
		}
	}
	return nil
}

func (x *characters) State() any { return &x.alphabet }

func (x *characters) Build(w *learn.Weights, _ learn.Shape) {
	x.table = w.Add("table", learn.Plain, torch.Normal(1, reserved+len(x.alphabet), embedding))
	x.filter = w.Add("filter", learn.Decaying, torch.Normal(0.1, x.Width, x.Span*embedding))
	x.bias = w.Add("bias", learn.Plain, torch.Zeros(x.Width))
}

// Forward gives [words, Width]. There is a row for each of the N windows of characters, and so no padding.
func (x *characters) Forward(batch *core.Batch) learn.Output {
	var windows, owners []int // [N, Span] and [N]
	word := 0
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			ids := x.spell(token.Text)
			for i := range len(ids) - x.Span + 1 {
				windows, owners = append(windows, ids[i:i+x.Span]...), append(owners, word)
			}
			word++
		}
	}
	device := x.table.Device()
	embedded := x.table.Rows(torch.FromInts(windows).To(device)).Reshape(len(owners), -1)
	h := torch.Call("tanh", embedded.Linear(x.filter, x.bias))
	owner := torch.Call("expand_as", torch.FromInts(owners).To(device).Reshape(-1, 1), h)
	pooled := torch.Call("scatter_reduce.two", torch.Zeros(word, x.Width).To(device), 0, owner, h, "amax", false)
	if batch.Training {
		pooled = pooled.Dropout(x.Dropout)
	}
	return learn.Output{Rows: pooled}
}

func (x *characters) spell(word string) []int {
	ids := []int{edge}
	for _, r := range word {
		if at, ok := slices.BinarySearch(x.alphabet, r); ok {
			ids = append(ids, reserved+at)
		} else {
			ids = append(ids, unknown)
		}
	}
	return append(ids, edge)
}

func main() { sdk.Serve(plugin) }
