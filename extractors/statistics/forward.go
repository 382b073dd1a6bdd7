package statistics

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func (x *statistics) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	if x.Features == "prior" {
		return x.extractPrior(batch), nil
	}
	byWordAlone := x.unseenVectors == nil && x.counts.Phrases.Counts == nil
	if batch.Training || !byWordAlone || len(batch.Sentences) == 0 || batch.Sentences[0].Labels != nil {
		return x.compute(batch)
	}
	return x.lookUpRows(batch)
}

func (x *statistics) extractPrior(batch *core.Batch) *core.Block {
	if x.prior == nil {
		x.prior = newPrior(x.counts)
	}
	scores := x.prior.scores(x.counts.of(batch), x.PriorWeight, x.Discount)
	return &core.Block{Width: 2*x.counts.Types - 1, Values: scores, Prior: true}
}

func (x *statistics) compute(batch *core.Batch) (*core.Block, error) {
	words := x.counts.of(batch)
	W, K := len(words.text), x.counts.Types
	return x.Forward(batch, func() learn.Output {
		if x.Features == "vector" {
			return learn.Output{Rows: x.wordVectors(words)}
		}
		out := learn.Output{Rows: torch.FromFloats(words.shares, W, K).To(x.Device), Known: words.known()}
		if x.projects() {
			projected := x.wordVectors(words).Linear(x.m1, torch.Tensor{}) // Eq. (4)
			if batch.Training {
				projected = projected.Dropout(x.Dropout)
				targets := torch.FromFloats(words.targets, W, K).To(x.Device)
				out.Loss = fsmlc(projected, x.u, targets).Scale(x.Beta / float64(W))
			}
			if x.Features == "fused" {
				out.Rows = fuse(out.Rows, projected, x.m2)
			} else {
				out.Rows = projected
			}
		}
		if x.Rescale {
			out.Rows = rescale(out.Rows, torch.FromFloats(words.totals, W, 1).To(x.Device), x.TrustedCount)
		}
		return out
	})
}

// wordVectors returns e [W, D], with zeros for a word that has no vector.
func (x *statistics) wordVectors(words *batchCounts) torch.Tensor {
	e := x.vectors.Rows(torch.FromInts(words.ids).To(x.Device))
	if x.unseenVectors == nil {
		return e
	}
	D := x.counts.Dimension
	unseen := make([]float32, len(words.ids)*D)
	for i, id := range words.ids {
		if id == len(x.counts.Words) {
			x.unseenVectors.Vector(words.text[i], unseen[i*D:(i+1)*D])
		}
	}
	return e.Add(torch.FromFloats(unseen, len(words.ids), D).To(x.Device))
}

// fsmlc is the loss of Eqs. (2), (3) and (5), summed over the words: a temporary
// classifier u [K, E] must tell from projected [W, E] how a word's occurrences divide
// among the types. targets is f~ / n, [W, K].
func fsmlc(projected, u, targets torch.Tensor) torch.Tensor {
	return projected.Linear(u, torch.Tensor{}).LogSoftmax().Mul(targets).Sum().Scale(-1)
}

// fuse is Eq. (6): it mixes direct [W, K] and projected [W, E] into [W, K+E].
func fuse(direct, projected, m2 torch.Tensor) torch.Tensor {
	both := torch.Cat(1, direct, projected)
	return both.Linear(m2, torch.Tensor{}).Add(both)
}

// rescale is Eq. (7). count is [W, 1]. A word seen at least trusted times keeps its
// row of v, and an unseen word's row becomes zero.
func rescale(v, count torch.Tensor, trusted float64) torch.Tensor {
	return v.Mul(torch.Call("clamp_max", count.Scale(1/trusted), 1.0))
}
