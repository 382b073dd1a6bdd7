package encoder

import (
	"fmt"

	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// bert is the encoder of Devlin et al. (2019). RoBERTa, XLM-R and CamemBERT differ only in their
// first position. DistilBERT has no segments, and ELECTRA may have narrower embeddings.
type bert struct {
	firstPosition int
	positions     torch.Tensor
	segments      torch.Tensor // the zero tensor if none is added
	norm          norm
	widen         *linear // nil if the embeddings are H wide
	layers        []bertLayer
}

// A bertLayer normalises after each of its two sublayers.
type bertLayer struct {
	heads                         int
	qkv, output, expand, contract *linear
	afterAttention, afterNetwork  norm
}

// layerNames are the names of a bertLayer's modules, after a prefix that takes the layer's number.
type layerNames struct {
	prefix, query, key, value, output, afterAttention, expand, contract, afterNetwork string
}

var bertNames = layerNames{
	prefix: "encoder.layer.%d.",
	query:  "attention.self.query", key: "attention.self.key", value: "attention.self.value",
	output: "attention.output.dense", afterAttention: "attention.output.LayerNorm",
	expand: "intermediate.dense", contract: "output.dense", afterNetwork: "output.LayerNorm",
}

var distilBERTNames = layerNames{
	prefix: "transformer.layer.%d.",
	query:  "attention.q_lin", key: "attention.k_lin", value: "attention.v_lin",
	output: "attention.out_lin", afterAttention: "sa_layer_norm",
	expand: "ffn.lin1", contract: "ffn.lin2", afterNetwork: "output_layer_norm",
}

func loadBERT(l loader, names layerNames) *bert {
	c := l.config
	b := &bert{firstPosition: c.FirstPosition()}
	b.positions = l.table("embeddings.position_embeddings", c.Positions, c.Embedding)
	if c.Type != pretrained.DistilBERT {
		b.segments = l.table("embeddings.token_type_embeddings")
	}
	if l.options.NoSegment { // it is still saved
		b.segments = torch.Tensor{}
	}
	b.norm = l.norm("embeddings.LayerNorm", c.Embedding, true)
	if c.Embedding != c.Hidden {
		b.widen = l.linear(c.Hidden, c.Embedding, true, "embeddings_project")
	}
	b.layers = loadBERTLayers(l, names)
	return b
}

func loadBERTLayers(l loader, names layerNames) (layers []bertLayer) {
	H, inner := l.config.Hidden, l.config.Intermediate
	for i := range l.options.Layers {
		at := fmt.Sprintf(names.prefix, i)
		layers = append(layers, bertLayer{
			heads:          l.config.Heads,
			qkv:            l.linear(H, H, true, at+names.query, at+names.key, at+names.value),
			output:         l.linear(H, H, true, at+names.output),
			afterAttention: l.norm(at+names.afterAttention, H, true),
			expand:         l.linear(inner, H, true, at+names.expand),
			contract:       l.linear(H, inner, true, at+names.contract),
			afterNetwork:   l.norm(at+names.afterNetwork, H, true),
		})
	}
	return layers
}

func (b *bert) forward(embedded torch.Tensor, p pass) torch.Tensor {
	h := torch.Scope(func() torch.Tensor {
		x := embedded.Add(torch.Call("slice.Tensor", b.positions, 0, b.firstPosition).Rows(p.positions))
		switch {
		case b.segments.IsZero():
		case p.segments.IsZero() || b.segments.Shape()[0] == 1: // RoBERTa has only one
			x = x.Add(torch.Call("select.int", b.segments, 0, 0))
		default:
			x = x.Add(b.segments.Rows(p.segments))
		}
		x = b.norm.apply(x).Dropout(p.dropout)
		if b.widen != nil {
			x = b.widen.apply(x, p)
		}
		return x
	})
	for _, l := range b.layers {
		h = torch.Scope(func() torch.Tensor {
			if !p.training {
				return l.fused().Apply(h, p.windows)
			}
			return l.finish(h, l.qkv.apply(h, p).Attention(p.windows, l.heads, p.dropout), p)
		})
	}
	return h
}

// finish is all of the layer after attention, for the input h.
func (l bertLayer) finish(h, attended torch.Tensor, p pass) torch.Tensor {
	x := l.afterAttention.ofSum(l.output.apply(attended, p).Dropout(p.dropout), h)
	fed := l.contract.apply(l.expand.apply(x, p).GELU(), p)
	return l.afterNetwork.ofSum(fed.Dropout(p.dropout), x)
}

// fused is the whole layer with no dropout, in fewer and faster steps.
func (l bertLayer) fused() torch.EncoderLayer {
	return torch.EncoderLayer{
		Heads:          l.heads,
		QKV:            l.qkv.forTagging(),
		Output:         l.output.forTagging(),
		Expand:         l.expand.forTagging(),
		Contract:       l.contract.forTagging(),
		AfterAttention: l.afterAttention.Norm,
		AfterNetwork:   l.afterNetwork.Norm,
		Epsilon:        l.afterNetwork.epsilon,
	}
}
