package runtime

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Data is what a pipeline is fitted to.
type Data struct {
	Sentences []core.Sentence
	// Unlabelled is raw text for the extractors.
	Unlabelled []core.Sentence
	// Extra goes to each [core.Updater] once it is fitted, and is not trained on.
	Extra []core.Sentence
}

// Fit fits each stage after those whose output it reads. It adds the annotators' layers to the sentences.
func (p *Pipeline) Fit(ctx context.Context, data Data, seed uint64) error {
	forAnnotators := Data{Sentences: data.Sentences, Unlabelled: data.Unlabelled}
	if err := p.fitLevel(ctx, p.Annotators, nil, forAnnotators, seed); err != nil {
		return err
	}
	for _, s := range p.Annotators {
		core.Say(ctx, "%s annotates %d sentences", s.Name, len(data.Sentences)+len(data.Unlabelled)+len(data.Extra))
	}
	for _, sentences := range [][]core.Sentence{data.Sentences, data.Unlabelled, data.Extra} {
		if err := p.Annotate(ctx, sentences); err != nil {
			return err
		}
	}
	for i, level := range p.levels {
		if err := p.fitLevel(ctx, level, p.levels[:i], data, seed); err != nil {
			return err
		}
	}
	data.Unlabelled = nil
	return p.fitLevel(ctx, p.heads(), p.levels, data, seed)
}

// fitLevel fits stages whose sources are all in the fitted levels.
func (p *Pipeline) fitLevel(ctx context.Context, stages []*Stage, fitted [][]*Stage, data Data, seed uint64) error {
	stages = filter(stages, func(s *Stage) bool { return s.Description.Fits })
	sample := data.Sentences[:min(1, len(data.Sentences))] // enough to learn the widths
	if slices.ContainsFunc(stages, p.fitsToBlocks) {
		sample = data.Sentences
	}
	features, err := p.extractAll(ctx, sample, fitted)
	if err != nil {
		return err
	}
	err = CallAll(ctx, stages, func(ctx context.Context, s *Stage) error {
		set := &core.TrainingSet{Sentences: data.Sentences, Unlabelled: data.Unlabelled}
		blocks := features.For(s)
		for _, b := range blocks {
			set.Inputs = append(set.Inputs, b.Input())
		}
		if p.fitsToBlocks(s) {
			set.Blocks = blocks
		}
		setting := core.Setting{Types: p.Types, Schema: p.Schema, Seed: DeriveSeed(seed, s.Name), Device: p.Device}
		return s.Running.(core.Fitter).Fit(ctx, setting, set)
	})
	if err != nil {
		return err
	}
	return Update(ctx, stages, data.Extra)
}

// fitsToBlocks reports whether a stage is given the features of the whole training set at once.
func (p *Pipeline) fitsToBlocks(s *Stage) bool {
	if slices.Contains(p.heads(), s) {
		return !s.training.Backward && (s == p.Discriminator || s.training.Constant)
	}
	return len(s.Sources) > 0 && !s.Description.Learns
}

// extractAll returns the features of more sentences than fit in a batch, in memory of their own.
func (p *Pipeline) extractAll(ctx context.Context, sentences []core.Sentence, levels [][]*Stage) (Features, error) {
	all := make(Features, len(p.Extractors))
	for i := range all {
		all[i] = &core.Block{}
	}
	for batch := range p.inOrder(sentences) {
		err := p.withFeatures(ctx, batch, pass{levels, true}, func(_ context.Context, features Features) error {
			for i, block := range features {
				if block != nil {
					all[i].Append(block)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Updaters returns the stages that can take in more sentences without training.
func (p *Pipeline) Updaters() []*Stage { return filter(p.Stages, updates) }

func updates(s *Stage) bool { return s.Description.Updates }

// Update gives annotated sentences to those of the stages that are a [core.Updater].
func Update(ctx context.Context, stages []*Stage, sentences []core.Sentence) error {
	if len(sentences) == 0 {
		return nil
	}
	return CallAll(ctx, filter(stages, updates), func(ctx context.Context, s *Stage) error {
		return s.Running.(core.Updater).Update(ctx, sentences)
	})
}
