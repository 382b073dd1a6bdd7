// Package selection approximates the context-selective mask generalisation of Liu et al. (2020). It
// attends from a masked word to the most telling words of its context, and fuses them with the word.
package selection

import (
	"errors"
	"math"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "selection".
var Plugin = learn.Semantic[selection]{
	Name: "selection", Version: "1",
	Doc: "fuses each word with the context that an encoder sees when the word is masked, as in M-FULL",
}

type selection struct {
	Masks      int     `toml:"masks" default:"2" min:"0" max:"64" follows:"masks" help:"how many masked copies the input has beside the plain one; the encoder's masks"`
	Words      int     `toml:"words" default:"5" min:"1" max:"2048" help:"how many words of the context are attended to"`
	PairWeight float64 `toml:"pair_weight" default:"0.1" min:"0" help:"the weight of the loss that draws the contexts of one type together"`

	width                    int // of one copy
	query, gate, fromContext learn.Linear
}

func (x *selection) Build(w *learn.Weights, shape learn.Shape) {
	if x.Masks == 0 || shape.Width%(x.Masks+1) != 0 {
		torch.Fail(errors.New("its input must be a plain encoding and some masked ones; " +
			"give it one dmbert as its input, and set masks there, such as masks = 4"))
	}
	x.width = shape.Width / (x.Masks + 1)
	x.query = w.AddLinear("query", x.width, x.width)
	x.gate = w.AddLinear("gate", 2*x.width, x.width)
	x.fromContext = w.AddLinear("from_context", x.width, shape.Labels)
}

func (x *selection) Forward(batch *core.Batch, features torch.Tensor) learn.Output {
	parts := features.Split(1, x.width, x.Masks*x.width)
	plain := parts[0]
	var contexts []torch.Tensor
	for _, masked := range parts[1].Split(0, batch.Lengths()...) {
		contexts = append(contexts, x.context(masked))
	}
	context := torch.Cat(0, contexts...)
	gate := x.gate.Apply(torch.Cat(1, plain, context)).Sigmoid()
	out := learn.Output{Rows: torch.Call("lerp.Tensor", context, plain, gate)}
	if batch.Training {
		out.Loss = learn.NegativeLogLikelihood(batch, x.fromContext.Apply(context).LogSoftmax())
		out.Loss = out.Loss.Add(pairLoss(batch, context).Scale(x.PairWeight))
	}
	return out
}

// context takes one sentence's masked copies [n, masks·width], and returns [n, width]. Each word attends
// within the copy that hides it, to the words that this copy shows.
func (x *selection) context(masked torch.Tensor) torch.Tensor {
	n := masked.Shape()[0]
	hides := make([]float32, x.Masks*n)
	for word := range n {
		hides[word%x.Masks*n+word] = 1
	}
	hidden := torch.FromFloats(hides, x.Masks, n).To(masked.Device())
	ofOwnCopy := func(byCopy torch.Tensor) torch.Tensor { // [masks, n, ...] into [n, ...]
		return torch.Call("sum.dim_IntList", byCopy.Mul(hidden.Reshape(x.Masks, n, 1)), []int{0})
	}
	copies := torch.Call("transpose.int", masked.Reshape(n, x.Masks, x.width), 0, 1)
	queries := x.query.Apply(ofOwnCopy(copies)).Scale(1 / math.Sqrt(float64(x.width)))
	scores := ofOwnCopy(torch.Call("matmul", queries, torch.Call("transpose.int", copies, 1, 2)))
	hiddenTogether := torch.Call("matmul", torch.Call("t", hidden), hidden)
	scores = torch.Call("masked_fill.Scalar", scores, hiddenTogether.As(torch.Bool), torch.Masked)
	best := torch.CallAll("topk", scores, min(x.Words, n))
	attention := torch.Call("scatter.src", torch.Call("zeros_like", scores), 1, best[1], best[0].Softmax())
	return ofOwnCopy(torch.Call("matmul", attention, copies))
}

// pairLoss is the mean, over pairs of the batch's triggers, of d² if they have one type and of
// max(0, 1 − d)² if not, where d is the distance between their normalised contexts.
func pairLoss(batch *core.Batch, context torch.Tensor) torch.Tensor {
	var words, types []int
	first := 0
	for _, s := range batch.Sentences {
		for _, target := range s.Targets {
			words = append(words, first+target.Start)
			types = append(types, target.Type)
		}
		first += len(s.Tokens)
	}
	if len(words) < 2 {
		return torch.Zeros().To(context.Device())
	}
	var differences []int // of the pairs' types, in the order of pdist
	for i, a := range types {
		for _, b := range types[i+1:] {
			differences = append(differences, a-b)
		}
	}
	const keepDimension = true
	triggers := context.Rows(torch.FromInts(words).To(context.Device()))
	lengths := torch.Call("linalg_vector_norm", triggers, 2, []int{1}, keepDimension)
	distances := torch.Call("pdist", torch.Call("div.Tensor", triggers, torch.Call("clamp_min", lengths, 1e-12)))
	shortfalls := torch.Call("rsub.Scalar", distances, 1).ReLU()
	differ := torch.FromInts(differences).As(torch.Bool).To(context.Device())
	faults := torch.Call("where.self", differ, shortfalls, distances)
	return torch.Call("mean", faults.Mul(faults))
}
