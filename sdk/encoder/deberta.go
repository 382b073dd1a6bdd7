package encoder

import (
	"errors"
	"math"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// deBERTa is DeBERTa-v3 (He et al., 2021). It has BERT's layers and no absolute positions. To the score of
// a query and a key, attention adds that of each with the embedding of their distance.
type deBERTa struct {
	norm, distanceNorm norm
	distances          torch.Tensor // [2·buckets, H]
	buckets, farthest  int
	layers             []bertLayer
}

var deBERTaNames = func() layerNames {
	names := bertNames
	names.query += "_proj"
	names.key += "_proj"
	names.value += "_proj"
	return names
}()

func checkDeBERTa(c pretrained.Config) error {
	terms := c.Get("pos_att_type").Raw
	isV3 := c.Get("relative_attention").Bool() && c.Get("share_att_key").Bool() &&
		strings.Contains(terms, "c2p") && strings.Contains(terms, "p2c") &&
		c.Get("norm_rel_ebd").Str == "layer_norm" && c.Get("position_buckets").Int() > 2 &&
		c.Get("position_biased_input").Raw == "false" && c.Get("type_vocab_size").Int() == 0 &&
		c.Get("conv_kernel_size").Int() == 0 && c.Embedding == c.Hidden
	if !isV3 {
		return errors.New("it is not laid out as DeBERTa-v3 is; " +
			"for other kinds of DeBERTa, see the plugin \"encoder\" in examples/plugins")
	}
	return nil
}

func loadDeBERTa(l loader) *deBERTa {
	c := l.config
	d := &deBERTa{buckets: int(c.Get("position_buckets").Int()), farthest: int(c.Get("max_relative_positions").Int())}
	if d.farthest < 1 {
		d.farthest = c.Positions
	}
	d.norm = l.norm("embeddings.LayerNorm", c.Hidden, true)
	d.distances = l.table("encoder.rel_embeddings", 2*d.buckets, c.Hidden)
	d.distanceNorm = l.norm("encoder.LayerNorm", c.Hidden, true)
	d.layers = loadBERTLayers(l, deBERTaNames)
	return d
}

// row returns that of the distances' embeddings for a query so far after its key.
// Long distances share rows, on a logarithmic scale.
func (d *deBERTa) row(distance int) int {
	exact := float64(d.buckets / 2)
	size := math.Abs(float64(distance))
	if size > exact {
		size = exact + math.Ceil(math.Log(size/exact)/math.Log(float64(d.farthest-1)/exact)*(exact-1))
	}
	return min(max(d.buckets+int(math.Copysign(size, float64(distance))), 0), 2*d.buckets-1)
}

// rowsFor returns the first row and the number of rows that a window of that length uses. For each
// query and key, it also returns the row among those.
func (d *deBERTa) rowsFor(length int) (first, count int, rows torch.Tensor) {
	first = d.row(1 - length)
	byDistance := make([]int, 2*length-1)
	for i := range byDistance {
		byDistance[i] = d.row(i+1-length) - first
	}
	square := make([]int, 0, length*length)
	for query := range length {
		for key := range length {
			square = append(square, byDistance[query-key+length-1])
		}
	}
	return first, byDistance[2*length-2] + 1, torch.FromInts(square).Reshape(length, length)
}

func (d *deBERTa) forward(embedded torch.Tensor, p pass) torch.Tensor {
	first, count, rows := d.rowsFor(p.longest)
	rows = rows.To(embedded.Device())
	distances := d.distanceNorm.apply(torch.Call("narrow", d.distances, 0, first, count))
	h := d.norm.apply(embedded).Dropout(p.dropout)
	for _, l := range d.layers {
		h = torch.Scope(func() torch.Tensor {
			ofDistances := l.qkv.apply(distances.Dropout(p.dropout), p).Reshape(count, 3, l.heads, -1)
			return l.finish(h, disentangledAttention(l.qkv.apply(h, p), ofDistances, rows, p), p)
		})
	}
	return h
}

// disentangledAttention takes the wordpieces' queries, keys and values [N, 3H], those of the
// distances [rows, 3, heads, width], and the row of each query and key [longest, longest].
func disentangledAttention(qkv, ofDistances, rows torch.Tensor, p pass) torch.Tensor {
	heads, width := ofDistances.Shape()[2], ofDistances.Shape()[3]
	parts := torch.CallAll("unbind.int", torch.Call("permute", ofDistances, []int{1, 2, 3, 0}))
	// The sum of the three scores is divided by √(3·width), and attention itself divides one by √width.
	const terms = 3
	H := heads * width
	queriesAndRest := qkv.Split(1, H, 2*H)
	qkv = torch.Cat(1, queriesAndRest[0].Scale(1/math.Sqrt(terms)), queriesAndRest[1])
	return qkv.BiasedAttention(p.windows, heads, p.dropout, func(queries, keys torch.Tensor) torch.Tensor {
		shape := queries.Shape()
		length := shape[2]
		own := torch.Call("narrow", torch.Call("narrow", rows, 0, 0, length), 1, 0, length)
		scores := func(x, byDistance, rows torch.Tensor) torch.Tensor {
			index := torch.Call("expand", rows, []int{shape[0], heads, length, length})
			return torch.Call("gather", torch.Call("matmul", x, byDistance), 3, index)
		}
		ofQueries := scores(queries, parts[1], own)
		ofKeys := torch.Call("transpose.int", scores(keys, parts[0], torch.Call("t", own)), 2, 3)
		return ofQueries.Add(ofKeys.Scale(1 / math.Sqrt(terms))).Scale(1 / math.Sqrt(float64(width)))
	})
}
