// Package branches is the forward-backward recurrent network of Ghaeini et al. (2016). A candidate splits
// its sentence into three branches, and each is read by a network of its own.
package branches

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "branches".
var Plugin = sdk.Discriminator[branches]{
	Name: "branches", Version: "1",
	Doc:   "FBRNN: scores candidates with three recurrent networks, for the words before, within and after",
	Takes: []core.Features{core.Dense, core.Sparse, core.Prior}, Pooled: true,
}

type branches struct {
	Cell    string  `toml:"cell" default:"gru" choices:"lstm,gru" help:"the recurrent cell"`
	Hidden  int     `toml:"hidden" default:"150" min:"1" max:"8192" help:"the width of each branch's state, and of the layer above"`
	Dropout float64 `toml:"dropout" default:"0.5" min:"0" max:"0.95" help:"dropout on the input, and before the classifier"`

	learn.Led
	types                 int
	phrases               phrases
	before, within, after learn.Recurrent
	mix, classify         learn.Linear
}

const phrasesFile = "phrases.json"

func (d *branches) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	d.types = len(setting.Types)
	d.phrases = phrasesOf(set.Sentences)
	return d.FitWith(ctx, setting, set.Inputs, d.build)
}

func (d *branches) Save(ctx context.Context, dir string) error {
	return errors.Join(sdk.SaveJSON(filepath.Join(dir, phrasesFile), d.phrases), d.Led.Save(ctx, dir))
}

func (d *branches) Load(ctx context.Context, setting core.Setting, dir string) error {
	d.types = len(setting.Types)
	if err := sdk.LoadJSON(filepath.Join(dir, phrasesFile), &d.phrases); err != nil {
		return err
	}
	return d.LoadWith(ctx, setting, dir, d.build)
}

func (d *branches) build(width int) {
	add := func(prefix string) learn.Recurrent {
		r := learn.Recurrent{Cell: d.Cell, Hidden: d.Hidden, Layers: 1}
		r.AddTo(&d.Weights, prefix, width)
		return r
	}
	d.before = add("before.")
	d.within = add("within.")
	d.after = add("after.")
	d.mix = d.AddLinear("mix", 3*d.Hidden, d.Hidden)
	d.classify = d.AddLinear("classify", d.Hidden, d.types+1)
}

// logProbabilities returns [candidates, types + 1], with no event first. One pass in each direction
// serves the contexts of all candidates.
func (d *branches) logProbabilities(
	batch *core.Batch, blocks []*core.Block, rows []torch.Tensor, candidates []candidate,
) torch.Tensor {
	x, dropout := rows[0], learn.InTraining(batch, d.Dropout)
	at := locate(batch, candidates)
	take := func(t torch.Tensor, indices []int) torch.Tensor { return t.Rows(torch.FromInts(indices).To(d.Device)) }
	orZeros := func(t torch.Tensor) torch.Tensor { return torch.Cat(0, t, torch.Zeros(1, d.Hidden).To(d.Device)) }

	forward := d.before.Apply(x, batch.Lengths(), dropout)
	within := d.within.Apply(take(x, at.words), at.lengths, dropout)
	lastFirst := batch.Lengths()
	slices.Reverse(lastFirst)
	backward := flip(d.after.Apply(flip(x), lastFirst, dropout))
	states := torch.Cat(1, take(orZeros(forward), at.before), take(within, at.ends), take(orZeros(backward), at.after))
	logits := d.classify.Apply(d.mix.Apply(states).ReLU().Dropout(dropout))

	if others := d.Others(batch, blocks, rows); !others.IsZero() { // the scores of O and B, at the first word
		labels := []int{int(core.Outside)}
		for t := 1; t <= d.types; t++ {
			labels = append(labels, int(core.Begin(t)))
		}
		logits = logits.Add(torch.Call("index_select", take(others, at.firsts), 1, torch.FromInts(labels).To(d.Device)))
	}
	return logits.LogSoftmax()
}

func flip(rows torch.Tensor) torch.Tensor { return torch.Call("flip", rows, []int{0}) }

// Loss is the candidates' cross-entropy, divided by the number of words.
func (d *branches) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	candidates := d.phrases.candidates(batch)
	var targets []float32
	for _, c := range candidates {
		targets = append(targets, c.target(&batch.Sentences[c.sentence], d.types)...)
	}
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		gold := torch.FromFloats(targets, len(candidates), d.types+1).To(d.Device)
		return d.logProbabilities(batch, blocks, rows, candidates).Mul(gold).Sum().Scale(-1 / float64(batch.Words()))
	})
}

// FindSpans gives the candidates whose likeliest class is a type. Of those that overlap, the likeliest wins.
func (d *branches) FindSpans(_ context.Context, batch *core.Batch, blocks []*core.Block) ([][]core.TokenSpan, error) {
	candidates := d.phrases.candidates(batch)
	classes, err := d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		return d.logProbabilities(batch, blocks, rows, candidates)
	})
	found := make([][]core.TokenSpan, len(batch.Sentences))
	for i, class := range classes {
		if c := candidates[i]; class.Label != 0 {
			span := core.TokenSpan{Start: c.start, End: c.end, Type: int(class.Label), Score: class.Score}
			found[c.sentence] = append(found[c.sentence], span)
		}
	}
	for i := range found {
		found[i] = withoutOverlaps(found[i], len(batch.Sentences[i].Tokens))
	}
	return found, err
}
