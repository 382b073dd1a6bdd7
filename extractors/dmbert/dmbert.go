// Package dmbert is the semantic extractor of S²-JDN: a pretrained encoder, fine-tuned,
// with dynamic multi-pooling on top. It gives a row for each wordpiece.
package dmbert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/encoder"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "dmbert".
var Plugin = sdk.Semantic[dmbert]{
	Name: "dmbert", Version: "1",
	Doc:      "a fine-tuned encoder, such as BERT, with dynamic multi-pooling",
	Variants: []core.Variant{{Option: "context", Value: "true", Context: true}},
}

type dmbert struct {
	Model          string  `toml:"model" default:"sentence-transformers/all-MiniLM-L6-v2" path:"name-or-folder" offers:"encoder" help:"the encoder's name or name@revision on huggingface.co, or its folder"`
	Context        bool    `toml:"context" help:"encode consecutive sentences of a document together, about 100 words at a time"`
	Query          string  `toml:"query" help:"words that stand before the text as a first segment, as in question answering"`
	Masks          int     `toml:"masks" min:"0" max:"64" offers:"masks" help:"for selection: also encode so many copies of the text, with each word masked in one of them"`
	Pooling        string  `toml:"pooling" default:"dynamic" choices:"dynamic,inclusive,none" help:"Eq. (1), Eq. (1) with the wordpiece on both sides, or the wordpiece's own vector alone"`
	OwnVector      bool    `toml:"own_vector" default:"true" help:"put the wordpiece's own vector beside the pooled one"`
	Separator      bool    `toml:"separator" default:"true" help:"end the input with [SEP]"`
	Segment        bool    `toml:"segment" default:"true" help:"add the segment embedding"`
	Layer          int     `toml:"layer" min:"0" help:"the layer whose output is used, from 1; 0 for the last"`
	Dropout        float64 `toml:"dropout" default:"0.1" min:"0" max:"0.95" help:"dropout within the encoder"`
	TuneEmbeddings bool    `toml:"tune_embeddings" default:"true" help:"fine-tune the embeddings of the training set's wordpieces; otherwise the table stays exactly as pretrained, also in int8"`
	Window         int     `toml:"window" min:"0" help:"the most wordpieces read at a time, with [CLS] and [SEP]; 0 for the encoder's limit, or 512 for ModernBERT"`
	Precision      string  `toml:"precision" default:"auto" choices:"auto,float32,bfloat16,int8" offers:"precision" help:"of the matrix products; auto trains in bfloat16 where that is faster, and tags in the fastest that loses at most 0.2 dev F1"`

	learn.Extractor
	checkpoint *pretrained.Checkpoint
	encoder    *encoder.Encoder
	query      []int
}

func (x *dmbert) Prepare(ctx context.Context) error {
	if err := x.Extractor.Prepare(ctx); err != nil {
		return err
	}
	if err := x.open(ctx); err != nil {
		return err
	}
	core.Say(ctx, "found the encoder %s in %s", x.Model, x.checkpoint.WeightsPath)
	return nil
}

// open reads the checkpoint that the options name.
func (x *dmbert) open(ctx context.Context) error {
	checkpoint, err := pretrained.Open(ctx, x.Model)
	if err != nil {
		return err
	}
	return x.use(checkpoint, x.Model)
}

// use takes a checkpoint, and settles the options that depend on it.
func (x *dmbert) use(checkpoint *pretrained.Checkpoint, model string) error {
	x.checkpoint = checkpoint
	config := checkpoint.Config
	if err := encoder.Check(config); err != nil {
		return fmt.Errorf("encoder %s: %w", model, err)
	}
	if x.Window == 0 && config.Type == pretrained.ModernBERT { // its limit would take gigabytes
		x.Window = min(512, config.Longest())
	}
	if x.Layer == 0 {
		x.Layer = config.Layers
	}
	if x.Window == 0 {
		x.Window = config.Longest()
	}
	if x.Layer > config.Layers {
		return fmt.Errorf("layer is %d, but %s has %d layers", x.Layer, model, config.Layers)
	}
	if x.Window < 4 || x.Window > config.Longest() {
		return fmt.Errorf("window is %d, but for %s it is from 4 to %d", x.Window, model, config.Longest())
	}
	x.query = encoder.QueryOf(checkpoint.Tokenizer, x.Query)
	if len(x.query) > x.Window/2-2 {
		return fmt.Errorf("query has %d wordpieces, which leaves the text under half of a window of %d; shorten it",
			len(x.query)-1, x.Window)
	}
	return nil
}

// fineTuningRate returns the learning rate that suits an encoder of a width. It gives the usual
// rates: 2e-4 for MiniLM, 5e-5 for a base encoder and about 3e-5 for a large one.
func fineTuningRate(hidden int) float64 {
	const baseWidth, baseRate, highest = 768, 5e-5, 1e-2
	narrower := baseWidth / float64(hidden)
	return min(baseRate*narrower*narrower, highest)
}

func (x *dmbert) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	if err := x.open(ctx); err != nil {
		return err
	}
	x.Rate = fineTuningRate(x.checkpoint.Config.Hidden)
	return x.Begin(ctx, setting, func() {
		x.loadEncoder(x.trainingPrecision(ctx), true)
		if x.TuneEmbeddings {
			x.encoder.LearnPiecesOf(set.Sentences)
		}
		if x.Device != torch.CPU {
			core.Say(ctx, "training the encoder on %s", x.Device)
		}
	})
}

func (x *dmbert) loadEncoder(precision torch.Precision, trainable bool) {
	options := encoder.Options{
		Layers: x.Layer, Precision: precision, Trainable: trainable,
		NoSegment: !x.Segment, ExactEmbeddings: !x.TuneEmbeddings,
	}
	x.encoder = encoder.Load(x.checkpoint, &x.Weights, options)
}

// Save after training keeps the full weights. After Load it stores them in the precision that is asked for.
func (x *dmbert) Save(_ context.Context, dir string) error {
	return torch.Do(func() { x.encoder.Save(dir, torch.Precision(x.Precision) == torch.Int8Precision) })
}

func (x *dmbert) Load(ctx context.Context, setting core.Setting, dir string) error {
	checkpoint, err := pretrained.OpenSaved(dir)
	if err != nil {
		return err
	}
	if err := x.use(checkpoint, dir); err != nil {
		return err
	}
	return x.Begin(ctx, setting, func() { x.loadEncoder(x.taggingPrecision(ctx), false) })
}

func (x *dmbert) Restore(ctx context.Context, dir string) error {
	return errors.Join(torch.Do(x.encoder.Thaw), x.Extractor.Restore(ctx, dir))
}

func (x *dmbert) Close() error {
	if x.encoder == nil {
		return x.Extractor.Close()
	}
	return errors.Join(torch.Do(x.encoder.Thaw), x.Extractor.Close())
}

// Testify spells each word's pieces.
func (x *dmbert) Testify(_ context.Context, words []string, _ []int32) (t core.Testimony, err error) {
	for _, word := range words {
		t.Pieces = append(t.Pieces, x.checkpoint.Tokenizer.Spell(word))
	}
	return t, nil
}

func (x *dmbert) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	passages := slices.Collect(slices.Chunk(batch.Sentences, 1))
	if x.Context {
		passages = sdk.Runs(batch.Sentences)
	}
	windows := encoder.Windows{Tokenizer: x.checkpoint.Tokenizer, Size: x.Window, NoEnd: !x.Separator, Query: x.query}
	in := windows.Cut(passages)
	return x.Forward(batch, func() learn.Output {
		copies := []torch.Tensor{x.encode(batch, in)}
		for hidden := range x.Masks {
			windows.Masked = func(word int) bool { return word%x.Masks == hidden }
			copies = append(copies, x.encode(batch, windows.Cut(passages)))
		}
		return learn.Output{Rows: torch.Cat(1, copies...), Pieces: in.WordPieces}
	})
}

func (x *dmbert) encode(batch *core.Batch, in *encoder.Input) torch.Tensor {
	h := x.encoder.Encode(in, batch.Training, learn.InTraining(batch, x.Dropout))
	if x.Pooling == "none" {
		return h
	}
	c := h.TwoSidedMax(in.SentencePieces, x.Pooling == "inclusive") // Eq. (1)
	if x.OwnVector {
		return torch.Cat(1, h, c)
	}
	return c
}
