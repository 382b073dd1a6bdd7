package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// Annotate adds the annotators' layers to the sentences in place, and their neighbours if a stage asks for context.
func (p *Pipeline) Annotate(ctx context.Context, sentences []core.Sentence) error {
	for batch := range p.inOrder(sentences) {
		if err := p.annotate(ctx, batch); err != nil {
			return err
		}
		sentences = sentences[copy(sentences, batch.Sentences):]
	}
	return nil
}

func (p *Pipeline) annotate(ctx context.Context, batch *core.Batch) error {
	for _, s := range p.Annotators {
		err := s.Call(ctx, func(ctx context.Context, s *Stage) error {
			layers, err := s.Running.(core.Annotator).Annotate(ctx, batch)
			if err != nil {
				return err
			}
			return s.withOutput(distribute(layers, s.Description.Layers, batch))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// distribute gives each sentence its part of the named layers.
func distribute(layers core.Layers, names []string, batch *core.Batch) error {
	for _, name := range names {
		values := layers[name]
		if len(values) != batch.Words() {
			return fmt.Errorf("its layer %q has %d values for %d words", name, len(values), batch.Words())
		}
		for i := range batch.Sentences {
			s := &batch.Sentences[i]
			if s.Layers == nil {
				s.Layers = core.Layers{}
			}
			s.Layers[name] = values[:len(s.Tokens)]
			values = values[len(s.Tokens):]
		}
	}
	return nil
}

// Features holds a batch's block from each extractor, in their order.
type Features []*core.Block

// For returns the blocks that a stage takes, as it asks for them.
func (f Features) For(s *Stage) []*core.Block {
	var blocks []*core.Block
	for _, source := range s.Sources {
		block := f[source.index]
		if s.Description.Pooled {
			block = block.Pooled()
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// A pass says which extractors run on a batch.
type pass struct {
	levels [][]*Stage
	// learning leaves out the extractors whose blocks only tagging needs.
	learning bool
}

// withFeatures runs the extractors, and calls use. The features are good only until that returns,
// since they may lie in memory that is shared with the plugins.
func (p *Pipeline) withFeatures(
	ctx context.Context, batch *core.Batch, pass pass, use func(context.Context, Features) error,
) error {
	ctx, end := wire.Lease(ctx)
	defer end()
	features := make(Features, len(p.Extractors))
	for _, level := range pass.levels {
		running := filter(level, func(s *Stage) bool {
			if pass.learning && s.training.Idle {
				features[s.index] = &core.Block{Width: p.Types.Labels(), Prior: true}
			}
			return features[s.index] == nil
		})
		err := CallAll(ctx, running, func(ctx context.Context, s *Stage) (err error) {
			features[s.index], err = p.extract(ctx, s, batch, features)
			return err
		})
		if err != nil {
			return err
		}
	}
	return use(ctx, features)
}

// extract returns an extractor's checked block.
func (p *Pipeline) extract(ctx context.Context, s *Stage, batch *core.Batch, earlier Features) (*core.Block, error) {
	if s.cache != nil {
		if block, err := s.cache.get(batch.Sentences); block != nil || err != nil {
			return block, err
		}
	}
	own := core.Batch{Sentences: batch.Sentences}
	if s.training.Backward {
		own = *batch
	}
	own.Inputs = earlier.For(s)
	block, err := s.Running.(core.Extractor).Extract(ctx, &own)
	if err != nil {
		return nil, err
	}
	if err := p.check(s, block, batch.Words()); err != nil {
		return nil, s.withOutput(err)
	}
	s.output = block.Input()
	if s.cache != nil {
		err = s.cache.put(batch.Sentences, block)
	}
	return block, err
}

func (p *Pipeline) check(s *Stage, block *core.Block, words int) error {
	if err := block.Check(words); err != nil {
		return err
	}
	if err := block.CheckForm(s.Description.Gives, p.Types); err != nil {
		return err
	}
	switch earlier := s.output; {
	case earlier.Width == 0:
	case block.Width != earlier.Width:
		return fmt.Errorf("its block is %d wide, but an earlier one was %d wide; all must have one width",
			block.Width, earlier.Width)
	case block.Form() != earlier.Form:
		return errors.New("its blocks differ in form; all must have one")
	}
	return nil
}

// WithFeatures annotates a batch, runs the extractors on it as in tagging, and calls use.
// The features are good only until that returns.
func (p *Pipeline) WithFeatures(
	ctx context.Context, batch *core.Batch, use func(context.Context, Features) error,
) error {
	if err := p.annotate(ctx, batch); err != nil {
		return err
	}
	return p.withFeatures(ctx, batch, pass{levels: p.levels}, use)
}

// Replace returns the features with the blocks that change gives in place of their own. It gives nil
// to keep one. The extractors that take a changed block are run again.
func (p *Pipeline) Replace(
	ctx context.Context, batch *core.Batch, features Features, change func(*Stage, core.Block) *core.Block,
) (Features, error) {
	replaced := slices.Clone(features)
	isChanged := func(s *Stage) bool { return replaced[s.index] != features[s.index] }
	for _, s := range p.Extractors {
		if block := change(s, *features[s.index]); block != nil {
			replaced[s.index] = block
			continue
		}
		if !slices.ContainsFunc(s.Sources, isChanged) {
			continue
		}
		err := s.Call(ctx, func(ctx context.Context, s *Stage) (err error) {
			replaced[s.index], err = p.extract(ctx, s, batch, replaced)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return replaced, nil
}

// Decide returns the discriminator's answer in both views: a prediction for each word of the
// batch, and the spans of each sentence.
func (p *Pipeline) Decide(
	ctx context.Context, batch *core.Batch, f Features,
) (predictions []core.Prediction, spans [][]core.TokenSpan, err error) {
	ask := p.label
	if p.Discriminator.Description.Spans {
		ask = p.findSpans
	}
	err = p.Discriminator.Call(ctx, func(ctx context.Context, s *Stage) (err error) {
		predictions, spans, err = ask(ctx, batch, f.For(s))
		return err
	})
	return predictions, spans, err
}

func (p *Pipeline) label(
	ctx context.Context, batch *core.Batch, blocks []*core.Block,
) (predictions []core.Prediction, spans [][]core.TokenSpan, err error) {
	if predictions, err = p.Discriminator.Running.(core.Discriminator).Label(ctx, batch, blocks); err != nil {
		return nil, nil, err
	}
	if err := p.Types.Check(predictions, batch.Words()); err != nil {
		return nil, nil, p.Discriminator.withOutput(err)
	}
	rest := predictions
	for _, s := range batch.Sentences {
		spans = append(spans, core.SpansOf(rest[:len(s.Tokens)]))
		rest = rest[len(s.Tokens):]
	}
	return predictions, spans, nil
}

func (p *Pipeline) findSpans(
	ctx context.Context, batch *core.Batch, blocks []*core.Block,
) (predictions []core.Prediction, spans [][]core.TokenSpan, err error) {
	if spans, err = p.Discriminator.Running.(core.SpanFinder).FindSpans(ctx, batch, blocks); err != nil {
		return nil, nil, err
	}
	if err := p.Types.CheckSpans(spans, batch.Sentences); err != nil {
		return nil, nil, p.Discriminator.withOutput(err)
	}
	for i, s := range batch.Sentences {
		predictions = append(predictions, core.LabelsOf(spans[i], len(s.Tokens))...)
	}
	return predictions, spans, nil
}
