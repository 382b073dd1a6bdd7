// Package pooling is the argument-aware pooling of Nguyen and Grishman (2018).
package pooling

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "pooling".
var Plugin = learn.Semantic[pooling]{
	Name: "pooling", Version: "1", Needs: []string{core.LayerEntity},
	Doc: "the maximum of its input's features over a word and all the entities of its sentence",
}

type pooling struct {
	OwnVector bool    `toml:"own_vector" default:"true" help:"put the word's own features beside the pooled ones"`
	Dropout   float64 `toml:"dropout" default:"0.1" min:"0" max:"0.95" help:"dropout on the result"`
}

func (*pooling) Build(w *learn.Weights, _ learn.Shape) { w.Light = true }

func (x *pooling) Forward(batch *core.Batch, features torch.Tensor) learn.Output {
	words := batch.Words()
	var mentions, sentenceOfMention []int
	// rivals gives each word a row of [features; the sentences' maxima]: its own, if its sentence has no entity.
	var rivals []int
	for number, s := range batch.Sentences {
		first, before := len(rivals), len(mentions)
		for i, entityType := range syntax.EntityTypes(s) {
			if entityType != "" {
				mentions = append(mentions, first+i)
				sentenceOfMention = append(sentenceOfMention, number)
			}
		}
		for i := range s.Tokens {
			if len(mentions) > before {
				rivals = append(rivals, words+number)
			} else {
				rivals = append(rivals, first+i)
			}
		}
	}
	indices := func(values []int) torch.Tensor { return torch.FromInts(values).To(features.Device()) }
	maxima := features.Rows(indices(mentions)).MaxInto(len(batch.Sentences), indices(sentenceOfMention))
	pooled := torch.Call("maximum", features, torch.Cat(0, features, maxima).Rows(indices(rivals)))
	if x.OwnVector {
		pooled = torch.Cat(1, features, pooled)
	}
	return learn.Output{Rows: pooled.Dropout(learn.InTraining(batch, x.Dropout))}
}
