// Package graph is a graph convolutional network over the dependency parse.
// In shapes, W counts a batch's words, and A its arcs.
package graph

import (
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "graph".
var Plugin = learn.Semantic[graph]{
	Name: "graph", Version: "1", Needs: []string{core.LayerHead, core.LayerDependency},
	Doc: "graph convolutions of its input's features over the dependency parse",
}

type graph struct {
	Kind      string  `toml:"kind" default:"gated" choices:"gated,mean,edges" help:"the layer: GCN-ED's, with a gate on each edge; G-GCN's mean of the neighbours; or EE-GCN's, with learnt edges"`
	Layers    int     `toml:"layers" default:"2" min:"1" max:"16" help:"how many layers are stacked"`
	Hidden    int     `toml:"hidden" default:"256" min:"1" max:"8192" help:"the width of each layer"`
	EdgeWidth int     `toml:"edge_width" default:"50" min:"1" max:"1024" help:"with edges: the width of an edge's vector"`
	AllLayers bool    `toml:"all_layers" help:"give the input and every layer's output side by side; an input of another width is first mapped to hidden"`
	Dropout   float64 `toml:"dropout" default:"0.1" min:"0" max:"0.95" help:"dropout on each layer's input"`

	relations sdk.Vocabulary
	project   *learn.Linear // or nil
	layers    []layer
	// labels is, with edges, the embedding of each relation.
	labels torch.Tensor
}

// A layer turns the words' features [W, width] into [W, hidden].
type layer interface {
	apply(h torch.Tensor, p *pass) torch.Tensor
}

// A pass is what the layers know of a batch.
type pass struct {
	*arcs
	dropout float64
	edges   edges // which the layers of that kind update
}

func (x *graph) Study(_ core.Setting, set *core.TrainingSet) error {
	x.relations = sdk.Vocabulary{}
	for _, s := range set.Sentences {
		x.relations.Add(s.Layers[core.LayerDependency]...)
	}
	return nil
}

func (x *graph) State() any { return &x.relations }

func (x *graph) Build(w *learn.Weights, shape learn.Shape) {
	width := shape.Width
	if x.AllLayers && width != x.Hidden {
		project := w.AddLinear("project", width, x.Hidden)
		x.project = &project
		width = x.Hidden
	}
	if x.Kind == "edges" {
		x.labels = w.Add("relations", learn.Plain, torch.Normal(1, len(x.relations)+1, x.EdgeWidth))
	}
	for i := range x.Layers {
		name := fmt.Sprint("layer", i)
		switch x.Kind {
		case "gated":
			x.layers = append(x.layers, newGated(w, name, width, x.Hidden))
		case "mean":
			x.layers = append(x.layers, mean{w.AddLinear(name, width, x.Hidden)})
		case "edges":
			x.layers = append(x.layers, newEdgeLayer(w, name, width, x.Hidden, x.EdgeWidth, i == x.Layers-1))
		}
		width = x.Hidden
	}
}

func (x *graph) Forward(batch *core.Batch, h torch.Tensor) learn.Output {
	p := &pass{arcs: arcsOf(batch, x.relations, h.Device()), dropout: learn.InTraining(batch, x.Dropout)}
	if x.Kind == "edges" {
		p.edges.ofArcs = x.labels.Rows(p.relations)
	}
	if x.project != nil {
		h = x.project.Apply(h.Dropout(p.dropout))
	}
	all := []torch.Tensor{h}
	for _, l := range x.layers {
		h = l.apply(h.Dropout(p.dropout), p)
		all = append(all, h)
	}
	if x.AllLayers {
		h = torch.Cat(1, all...)
	}
	return learn.Output{Rows: h}
}
