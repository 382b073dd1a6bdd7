package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

type splits struct{ train, dev, test []core.Document }

func (s splits) each(change func([]core.Document) []core.Document) splits {
	return splits{change(s.train), change(s.dev), change(s.test)}
}

// corpora holds all of PropBank's predicates, those of them that are events, and GENEVA as it is.
type corpora struct{ predicates, propBank, geneva splits }

func readCorpora(ctx context.Context, folder string) (c corpora, err error) {
	readSplits := func(name, extension string) splits {
		read := func(split string) []core.Document {
			options := corpus.Options{Labelled: true, SkipMismatches: true} // GENEVA has one wrong offset
			docs, readErr := corpus.Read(ctx, options, filepath.Join(folder, name, split+extension))
			err = errors.Join(err, readErr)
			return docs
		}
		return splits{read("train"), read("dev"), read("test")}
	}
	c.geneva = readSplits("geneva", ".json.gz")
	p := readSplits("propbank-ewt", ".joined.jsonl.gz")
	adjectives := adjectivesOf(slices.Concat(p.train, p.dev, p.test))
	c.predicates = p.each(func(docs []core.Document) []core.Document { return simplified(docs, adjectives) })
	c.propBank = c.predicates.each(onlyEvents)
	return c, err
}
