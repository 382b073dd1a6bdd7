package encoder

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// modernBERT is the encoder of Warner et al. (2024). It normalises before each sublayer, has rotary
// positions and a gated feed-forward network, and in most layers attends only to nearby wordpieces.
type modernBERT struct {
	heads, headWidth int
	first, last      norm
	layers           []modernLayer
}

type modernLayer struct {
	beforeAttention               *norm // nil in the first layer
	beforeNetwork                 norm
	qkv, output, expand, contract *linear
	theta                         float64 // the base of the rotary frequencies
	reach                         int     // how far attention goes on each side
}

func checkModernBERT(c pretrained.Config) error {
	for _, kind := range c.Get("rope_parameters.@values.#.rope_type").Array() {
		if kind.Str != "default" {
			return errors.New("its rotary positions are scaled, which Evoke's are not")
		}
	}
	if c.Get("rope_scaling").IsObject() || c.Hidden/c.Heads%2 != 0 {
		return errors.New("its rotary positions are scaled, or its heads have an odd width")
	}
	return nil
}

func loadModernBERT(l loader) *modernBERT {
	c := l.config
	H, inner := c.Hidden, c.Intermediate
	loadNorm := func(module string) norm { return l.norm(module, H, c.Get("norm_bias").Bool()) }
	attentionBias, networkBias := c.Get("attention_bias").Bool(), c.Get("mlp_bias").Bool()
	m := &modernBERT{heads: c.Heads, headWidth: H / c.Heads, first: loadNorm("embeddings.norm")}
	for i := range l.options.Layers {
		at := fmt.Sprintf("layers.%d.", i)
		layer := modernLayer{
			qkv:           l.linear(3*H, H, attentionBias, at+"attn.Wqkv"),
			output:        l.linear(H, H, attentionBias, at+"attn.Wo"),
			beforeNetwork: loadNorm(at + "mlp_norm"),
			expand:        l.linear(2*inner, H, networkBias, at+"mlp.Wi"),
			contract:      l.linear(H, inner, networkBias, at+"mlp.Wo"),
		}
		if i > 0 {
			layer.beforeAttention = new(loadNorm(at + "attn_norm"))
		}
		layer.theta, layer.reach = attentionOf(c, i)
		m.layers = append(m.layers, layer)
	}
	m.last = loadNorm("final_norm")
	return m
}

// attentionOf reads a layer's kind of attention, from the keys of Transformers 5 or else of 4.
func attentionOf(c pretrained.Config, layer int) (theta float64, reach int) {
	isGlobal := layer%cmp.Or(int(c.Get("global_attn_every_n_layers").Int()), 3) == 0
	if kind := c.Get(fmt.Sprint("layer_types.", layer)); kind.Exists() {
		isGlobal = kind.Str == "full_attention"
	}
	if isGlobal {
		theta = cmp.Or(c.Get("rope_parameters.full_attention.rope_theta").Num, c.Get("global_rope_theta").Num, 160_000)
		return theta, math.MaxInt32
	}
	theta = cmp.Or(c.Get("rope_parameters.sliding_attention.rope_theta").Num, c.Get("local_rope_theta").Num, 10_000)
	return theta, cmp.Or(int(c.Get("local_attention").Int()), 128) / 2
}

func (m *modernBERT) forward(embedded torch.Tensor, p pass) torch.Tensor {
	rotations := map[float64]rotation{}
	h := m.first.apply(embedded).Dropout(p.dropout)
	for _, l := range m.layers {
		if _, made := rotations[l.theta]; !made {
			rotations[l.theta] = newRotation(l.theta, m.headWidth, p)
		}
		h = torch.Scope(func() torch.Tensor {
			x := h
			if l.beforeAttention != nil {
				x = l.beforeAttention.apply(h)
			}
			qkv := rotations[l.theta].apply(l.qkv.apply(x, p), m.heads)
			x = h.Add(l.output.apply(m.attend(qkv, l.reach, p), p).Dropout(p.dropout))
			halves := torch.CallAll("chunk", l.expand.apply(l.beforeNetwork.apply(x), p), 2, 1)
			return x.Add(l.contract.apply(halves[0].GELU().Mul(halves[1]).Dropout(p.dropout), p))
		})
	}
	return m.last.apply(h)
}

func (m *modernBERT) attend(qkv torch.Tensor, reach int, p pass) torch.Tensor {
	if p.longest <= reach+1 {
		return qkv.Attention(p.windows, m.heads, p.dropout)
	}
	return qkv.BiasedAttention(p.windows, m.heads, p.dropout, func(queries, _ torch.Tensor) torch.Tensor {
		length := queries.Shape()[2]
		far := torch.Call("new_full", queries, []int{length, length}, torch.Masked)
		return torch.Call("triu", far, reach+1).Add(torch.Call("tril", far, -reach-1))
	})
}

// A rotation turns each pair of a head's dimensions, i and i + width/2, by an angle that grows with the position.
// Both tensors are [N, 3, 1, width], for the queries, the keys and the values. The values are not turned.
type rotation struct{ cosines, sines torch.Tensor }

func newRotation(theta float64, width int, p pass) rotation {
	half := width / 2
	cosines := make([]float32, 0, p.longest*3*width)
	sines := make([]float32, 0, cap(cosines))
	for position := range p.longest {
		for _, turns := range []int{position, position, 0} {
			for i := range width {
				sine, cosine := math.Sincos(float64(turns) * math.Pow(theta, -float64(i%half)/float64(half)))
				if i < half {
					sine = -sine
				}
				cosines = append(cosines, float32(cosine))
				sines = append(sines, float32(sine))
			}
		}
	}
	byPiece := func(values []float32) torch.Tensor {
		return torch.FromFloats(values, p.longest, 3, 1, width).To(p.positions.Device()).Rows(p.positions)
	}
	return rotation{byPiece(cosines), byPiece(sines)}
}

func (r rotation) apply(qkv torch.Tensor, heads int) torch.Tensor {
	N := qkv.Shape()[0]
	x := qkv.Reshape(N, 3, heads, -1)
	partners := torch.Call("roll", x, []int{x.Shape()[3] / 2}, []int{3})
	return torch.Call("addcmul", x.Mul(r.cosines), partners, r.sines).Reshape(N, -1)
}
