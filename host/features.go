package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// annotate adds the annotators' layers to the sentences, in place.
func (t *team) annotate(ctx context.Context, sentences []core.Sentence) error {
	for _, m := range t.annotators {
		for some := range batches(sentences, len(sentences), t.batchWords()) {
			err := m.call(ctx, func(ctx context.Context, m *member) error {
				layers, err := m.running.(core.Annotator).Annotate(ctx, &core.Batch{Sentences: some})
				if err != nil {
					return err
				}
				return m.quoting(distribute(layers, m.Description.Layers, &core.Batch{Sentences: some}))
			})
			if err != nil {
				return err
			}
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
			s.Layers[name], values = values[:len(s.Tokens)], values[len(s.Tokens):]
		}
	}
	return nil
}

// releaseBlocks lets the memory of blocks be used again.
func releaseBlocks(blocks []*core.Block) {
	for _, b := range blocks {
		if b != nil {
			wire.Release(b.Values)
		}
	}
}

// extract returns each extractor's block. Release them when done, even after an error.
func (t *team) extract(ctx context.Context, batch *core.Batch) ([]*core.Block, error) {
	blocks := make([]*core.Block, len(t.extractors))
	return blocks, together(ctx, t.extractors, func(ctx context.Context, m *member) error {
		block, err := m.features(ctx, batch, t.types)
		blocks[slices.Index(t.extractors, m)] = block
		return err
	})
}

// features returns an extractor's checked block.
func (m *member) features(ctx context.Context, batch *core.Batch, types core.Types) (*core.Block, error) {
	if m.shelf != nil {
		if block, err := m.shelf.get(batch.Sentences); block != nil || err != nil {
			return block, err
		}
		batch = &core.Batch{Sentences: batch.Sentences}
	}
	block, err := m.running.(core.Extractor).Extract(ctx, batch)
	if err != nil {
		return nil, err
	}
	switch err = block.Check(batch.Words()); {
	case err != nil:
	case block.Form() != m.Description.Gives:
		err = fmt.Errorf("its block is %s, but its description says %s", block.Form(), m.Description.Gives)
	case m.input.Width != 0 && block.Width != m.input.Width:
		err = fmt.Errorf("its block is %d wide, but an earlier one was %d wide; all must have one width", block.Width, m.input.Width)
	case m.input.Width != 0 && block.Prior != m.input.Prior:
		err = errors.New("only some of its blocks are priors; all must be, or none")
	default:
		err = block.CheckPrior(types)
	}
	if err != nil {
		releaseBlocks([]*core.Block{block})
		return nil, m.quoting(err)
	}
	if m.input = block.Input(); m.shelf != nil {
		err = m.shelf.put(batch.Sentences, block)
	}
	return block, err
}

// extractAll is like extract, for more sentences than fit in a batch.
func (t *team) extractAll(ctx context.Context, sentences []core.Sentence) ([]*core.Block, error) {
	all := make([]*core.Block, len(t.extractors))
	for i := range all {
		all[i] = &core.Block{}
	}
	for some := range batches(sentences, len(sentences), t.batchWords()) {
		batch := &core.Batch{Sentences: some}
		blocks, err := t.extract(ctx, batch)
		for i := 0; err == nil && i < len(blocks); i++ {
			all[i].Append(blocks[i])
		}
		if releaseBlocks(blocks); err != nil {
			return nil, err
		}
	}
	return all, nil
}
