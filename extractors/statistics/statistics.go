// Package statistics is the statistical extractor of S²-JDN (Li et al., 2021): what
// the whole training set says about a word and the event types, whatever its context.
//
// In shapes, W counts a batch's words, K the event types and Other, D is the width of
// a word vector e, and E that of its projection e~.
package statistics

import (
	"context"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
	"github.com/evoke-nlp/evoke/sdk/vectors"
)

// Plugin is the plugin "statistics".
var Plugin = sdk.Statistical[statistics]{
	Name: "statistics", Version: "1",
	Doc:      "how often each word evoked each event type, fused with what its vector predicts",
	Variants: []core.Variant{{Option: "features", Value: "prior", Gives: core.Prior, Fixed: true}},
}

type statistics struct {
	Features     string  `toml:"features" default:"fused" choices:"fused,direct,indirect,vector,prior" help:"what it gives: direct is the word's relative frequency for each type (f~), indirect its projected vector (e~), fused both (Eq. 6), vector its plain word vector, and prior a prior on the discriminator's output in place of features"`
	PriorWeight  float64 `toml:"prior_weight" default:"0.35" min:"0" max:"100" help:"with a prior: the weight of its log-probabilities, which are added to the logits"`
	Discount     float64 `toml:"prior_discount" default:"0.3" min:"0" max:"1" help:"with a prior: it is divided by the type's overall frequency raised to this power; higher values find more triggers"`
	Counts       string  `toml:"training_counts" default:"other_documents" choices:"other_documents,all" help:"which counts a word gets in training: those from the other documents, or those from all, as in the paper"`
	Lowercase    bool    `toml:"lowercase" help:"count words without regard to case"`
	Rescale      bool    `toml:"rescale" default:"true" help:"weaken the features of rare words, by Eq. (7)"`
	TrustedCount float64 `toml:"trusted_count" default:"4" min:"1" help:"c of Eq. (7): how often a word must occur to count in full"`
	Beta         float64 `toml:"beta" default:"1" min:"0" help:"the weight of the auxiliary loss that predicts a word's types from its vector: FSMLC, Eq. (5)"`
	Width        int     `toml:"width" default:"300" min:"1" max:"8192" help:"the width of the projected word vector e~"`
	Dropout      float64 `toml:"dropout" default:"0.5" min:"0" max:"0.95" help:"dropout on the projected word vector e~"`
	Vectors      string  `toml:"vectors" path:"file" help:"word vectors, in a GloVe or word2vec text file; if empty, the input embeddings of model"`
	Model        string  `toml:"model" default:"sentence-transformers/all-MiniLM-L6-v2" path:"name-or-folder" follows:"encoder" help:"the encoder whose input embeddings stand in for vectors; the pipeline's encoder, if it has one"`
	TuneVectors  bool    `toml:"tune_vectors" help:"fine-tune the vectors of the training words"`

	learn.Extractor
	counts *counts
	// vectors is [words + 1, D] for the words of counts, with a last row of zeros.
	vectors torch.Tensor
	// unseenVectors gives the vectors of words that training never saw. It is nil if Eq. (7)
	// makes their features zero anyway.
	unseenVectors vectors.Source
	m1, m2, u     torch.Tensor
	prior         *prior              // nil until it is needed, and after an update
	pages         map[int]*core.Block // cached rows, by page; see lookUpRows
}

// manyTypes is the number from which a feature for each type costs more than the default encoder.
const manyTypes = 1500

const (
	countsFile    = "counts.json"
	vectorsFolder = "vectors"
)

func (x *statistics) usesVectors() bool { return x.Features != "direct" && x.Features != "prior" }
func (x *statistics) projects() bool    { return x.Features == "fused" || x.Features == "indirect" }
func (x *statistics) usesUnseenVectors() bool {
	return x.Features == "vector" || x.usesVectors() && !x.Rescale
}

// Prepare gets libtorch, which a prior does not need.
func (x *statistics) Prepare(ctx context.Context) error {
	if x.Features == "prior" {
		return nil
	}
	return x.Extractor.Prepare(ctx)
}

// beginWithoutWeights readies a component that has nothing but counts.
func (x *statistics) beginWithoutWeights(ctx context.Context, setting core.Setting) error {
	if x.Features == "prior" {
		return nil
	}
	return x.Begin(ctx, setting, func() {})
}

func (x *statistics) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	x.Light = true
	x.counts = count(set.Sentences, len(setting.Types)+1, x.Lowercase, x.Counts == "other_documents")
	if len(setting.Types) > manyTypes && (x.Features == "fused" || x.Features == "direct") {
		core.Say(ctx, "features = %q has a column for each of the %d types, so time and memory grow with their "+
			`square; "prior" and "indirect" do not`, x.Features, len(setting.Types))
	}
	if !x.usesVectors() {
		if x.Vectors != "" {
			core.Say(ctx, `leaving out %s, since features = %q uses no word vectors; "fused" does`,
				x.Vectors, x.Features)
		}
		return x.beginWithoutWeights(ctx, setting)
	}
	source, err := x.openSource(ctx)
	if err != nil {
		return err
	}
	if x.usesUnseenVectors() {
		x.unseenVectors = source
	}
	x.counts.Dimension = source.Width()
	values, found := vectors.LookUp(source, x.counts.Words)
	if x.Vectors != "" {
		core.Say(ctx, "%s has vectors for %d of the %d training words", x.Vectors, found, len(x.counts.Words))
	}
	return x.Begin(ctx, setting, func() {
		seen := torch.FromFloats(values, len(x.counts.Words), source.Width())
		unseen := torch.Zeros(1, source.Width())
		x.addWeights(torch.Cat(0, seen, unseen))
	})
}

// addWeights starts M1 and M2 as the identity, as the authors' program does.
func (x *statistics) addWeights(vectors torch.Tensor) {
	role := learn.Fixed
	if x.TuneVectors {
		role = learn.Plain
	}
	x.vectors = x.Add("vectors", role, vectors)
	K := x.counts.Types
	D := x.counts.Dimension
	E := x.Width
	if x.projects() {
		x.m1 = x.Add("M1", learn.Decaying, torch.Call("eye.m", E, D))
		x.u = x.Add("U~", learn.Temporary, torch.Normal(0.02, K, E))
	}
	if x.Features == "fused" {
		x.m2 = x.Add("M2", learn.Decaying, torch.Call("eye", K+E))
	}
}

func (x *statistics) Save(_ context.Context, dir string) error {
	if x.unseenVectors != nil {
		if err := x.unseenVectors.Save(filepath.Join(dir, vectorsFolder)); err != nil {
			return err
		}
	}
	if err := sdk.SaveJSON(filepath.Join(dir, countsFile), x.counts); err != nil || !x.usesVectors() {
		return err
	}
	return x.SaveWeights(dir)
}

func (x *statistics) Load(ctx context.Context, setting core.Setting, dir string) (err error) {
	x.Light = true
	x.counts = &counts{}
	if err := sdk.LoadJSON(filepath.Join(dir, countsFile), x.counts); err != nil {
		return err
	}
	x.counts.index()
	if !x.usesVectors() {
		return x.beginWithoutWeights(ctx, setting)
	}
	if x.usesUnseenVectors() {
		if x.unseenVectors, err = x.loadSource(ctx, filepath.Join(dir, vectorsFolder)); err != nil {
			return err
		}
	}
	addWeights := func() { x.addWeights(torch.Zeros(len(x.counts.Words)+1, x.counts.Dimension)) }
	if err := x.Begin(ctx, setting, addWeights); err != nil {
		return err
	}
	return x.LoadWeights(dir)
}
