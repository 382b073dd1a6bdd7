// Package vectors is an extractor of pretrained word vectors, which training may tune.
package vectors

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
	"github.com/evoke-nlp/evoke/sdk/vectors"
)

// Plugin is the plugin "vectors".
var Plugin = sdk.Semantic[extractor]{
	Name: "vectors", Version: "1",
	Doc:      "pretrained word vectors, from a file or from an encoder's input embeddings",
	Variants: []core.Variant{{Option: "tune", Value: "false", Fixed: true}},
}

type extractor struct {
	File  string `toml:"file" path:"file" help:"a GloVe or word2vec text file, which the model then holds whole; if empty, the input embeddings of model"`
	Model string `toml:"model" default:"sentence-transformers/all-MiniLM-L6-v2" path:"name-or-folder" follows:"encoder" help:"the encoder whose input embeddings stand in for a file; the pipeline's encoder, if it has one"`
	Tune  bool   `toml:"tune" default:"true" help:"fine-tune the vectors of the training words"`

	learn.Extractor
	source vectors.Source
	state  struct {
		// Scale gives the elements of the training words' vectors a mean square of 1, whatever their source.
		Scale float64 `json:"scale"`
		// Tuned numbers the training words, in lower case.
		Tuned sdk.Vocabulary `json:"tuned"`
	}
	// changes is what training adds to each vector. Its first row, for unseen words, stays zero.
	changes torch.Tensor
}

const (
	stateFile    = "state.json"
	sourceFolder = "vectors"
)

func (x *extractor) Prepare(ctx context.Context) error {
	err := x.Extractor.Prepare(ctx)
	if err == nil && x.File == "" {
		_, err = pretrained.Open(ctx, x.Model)
	}
	return err
}

func (x *extractor) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) (err error) {
	if x.File == "" {
		x.source, err = vectors.FromEncoder(ctx, x.Model)
	} else {
		x.source, err = vectors.ReadFile(ctx, x.File, func(string) bool { return true })
	}
	if err != nil {
		return err
	}
	x.state.Tuned = sdk.Vocabulary{}
	seen := map[string]bool{}
	var distinct []string
	for _, word := range wordsOf(set.Sentences) {
		if seen[word] {
			continue
		}
		seen[word] = true
		distinct = append(distinct, word)
		if x.Tune {
			x.state.Tuned.Add(strings.ToLower(word))
		}
	}
	if err := x.chooseScale(ctx, distinct); err != nil {
		return err
	}
	return x.begin(ctx, setting)
}

func (x *extractor) chooseScale(ctx context.Context, words []string) error {
	values, found := vectors.LookUp(x.source, words)
	squares := 0.0
	for _, v := range values {
		squares += float64(v) * float64(v)
	}
	if squares == 0 {
		return fmt.Errorf("%s has a vector for none of the training words; name a file of their language", x.File)
	}
	if x.File != "" {
		core.Say(ctx, "%s has vectors for %d of the %d training words", x.File, found, len(words))
	}
	x.state.Scale = math.Sqrt(float64(found*x.source.Width()) / squares)
	return nil
}

func (x *extractor) begin(ctx context.Context, setting core.Setting) error {
	x.Light = true
	return x.Begin(ctx, setting, func() {
		x.changes = x.Add("changes", learn.Plain, torch.Zeros(len(x.state.Tuned)+1, x.source.Width()))
	})
}

func (x *extractor) Save(_ context.Context, dir string) error {
	return errors.Join(
		sdk.SaveJSON(filepath.Join(dir, stateFile), x.state),
		x.source.Save(filepath.Join(dir, sourceFolder)),
		x.SaveWeights(dir),
	)
}

func (x *extractor) Load(ctx context.Context, setting core.Setting, dir string) (err error) {
	load := vectors.LoadFile
	if x.File == "" {
		load = vectors.LoadEncoder
	}
	if x.source, err = load(ctx, filepath.Join(dir, sourceFolder)); err != nil {
		return err
	}
	if err := sdk.LoadJSON(filepath.Join(dir, stateFile), &x.state); err != nil {
		return err
	}
	if err := x.begin(ctx, setting); err != nil {
		return err
	}
	return x.LoadWeights(dir)
}

func (x *extractor) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	words := wordsOf(batch.Sentences)
	values, _ := vectors.LookUp(x.source, words)
	rows := make([]int, len(words))
	for i, word := range words {
		rows[i] = x.state.Tuned[strings.ToLower(word)]
	}
	return x.Forward(batch, func() learn.Output {
		pretrained := torch.FromFloats(values, len(words), x.source.Width()).To(x.Device).Scale(x.state.Scale)
		return learn.Output{Rows: pretrained.Add(x.changes.Rows(torch.FromInts(rows).To(x.Device)))}
	})
}

func wordsOf(sentences []core.Sentence) (words []string) {
	for _, s := range sentences {
		for _, token := range s.Tokens {
			words = append(words, token.Text)
		}
	}
	return words
}
