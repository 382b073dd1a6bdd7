// Package entities embeds the annotator's entity tags.
package entities

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "entities".
var Plugin = learn.Semantic[embedding]{
	Name: "entities", Version: "1", Needs: []string{core.LayerEntity},
	Doc: "a learnt embedding of each word's entity tag",
}

type embedding struct {
	Width int `toml:"width" default:"50" min:"1" max:"1024" help:"the width of the embedding"`

	tags  sdk.Vocabulary
	table torch.Tensor
}

func (x *embedding) Study(_ core.Setting, set *core.TrainingSet) error {
	x.tags = sdk.Vocabulary{}
	for _, s := range set.Sentences {
		x.tags.Add(s.Layers[core.LayerEntity]...)
	}
	return nil
}

func (x *embedding) State() any { return &x.tags }

// Build gives zeros to a tag that training never saw.
func (x *embedding) Build(w *learn.Weights, _ learn.Shape) {
	w.Light = true
	x.table = w.Add("table", learn.Plain, torch.Cat(0, torch.Zeros(1, x.Width), torch.Normal(1, len(x.tags), x.Width)))
}

func (x *embedding) Forward(batch *core.Batch) learn.Output {
	var rows []int
	for _, s := range batch.Sentences {
		rows = append(rows, x.tags.Numbers(s.Layers[core.LayerEntity])...)
	}
	return learn.Output{Rows: x.table.Rows(torch.FromInts(rows).To(x.table.Device()))}
}
