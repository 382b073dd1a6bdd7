package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/label"
)

// read returns the documents to label from, and those to score on.
func read(ctx context.Context, corpora, name string, dev bool) (pool, scored []core.Document, err error) {
	options := corpus.Options{Labelled: true}
	switch name {
	case "mlee":
		split := map[bool]string{true: "dev", false: "test"}[dev]
		pool, poolErr := corpus.Read(ctx, options, filepath.Join(corpora, "mlee", "train"))
		scored, err := corpus.Read(ctx, options, filepath.Join(corpora, "mlee", split))
		return pool, scored, errors.Join(poolErr, err)
	case "m2e2":
		all, err := corpus.Read(ctx, options, filepath.Join(corpora, "m2e2", "text_only_event.json.gz"))
		pool, scored = splitM2E2(all, dev)
		return pool, scored, err
	}
	return nil, nil, fmt.Errorf("the corpus is m2e2 or mlee, not %q", name)
}

// splitM2E2 takes four documents in fifteen, 60 in all, as test. Dev is the next four, which then leave the pool.
func splitM2E2(all []core.Document, dev bool) (pool, scored []core.Document) {
	for i, d := range all {
		isTest, isDev := i%15 < 4, i%15 >= 4 && i%15 < 8
		switch {
		case isTest && !dev, isDev && dev:
			scored = append(scored, d)
		case !isTest:
			pool = append(pool, d)
		}
	}
	return pool, scored
}

// answer gives the next question the gold triggers. Like a person, it adds a type that the list lacks
// by adding its word, and marks whole words.
func answer(session *label.Session, gold []core.Document) error {
	q := session.Next()
	d := gold[slices.IndexFunc(gold, func(d core.Document) bool { return d.ID == q.Document })]
	var words core.Sentence
	for _, span := range q.Spans {
		words.Tokens = append(words.Tokens, core.Token{Span: span})
	}
	var marks []label.Mark
	for _, t := range d.Triggers {
		start, end := words.Touched(core.Span{Start: t.Start, End: t.End})
		if start == end || len(marks) > 0 && marks[len(marks)-1].End > start {
			continue
		}
		if !slices.Contains(session.Status().Types, t.Type) {
			if err := session.AddWord(label.Word{Word: t.Text, Type: t.Type}); err != nil {
				return err
			}
		}
		marks = append(marks, label.Mark{Start: start, End: end, Type: t.Type})
	}
	return session.Answer(q.Key, marks)
}

// sentencesOf makes a document of each sentence.
func sentencesOf(docs []core.Document) (all []core.Document) {
	for _, d := range docs {
		text := core.NewTextIndex(d.Text)
		for _, s := range segment.Sentences(d) {
			start, end := s.Tokens[0].Start, s.Tokens[len(s.Tokens)-1].End
			own := core.Document{ID: fmt.Sprint(len(all)), Text: text.Slice(start, end), Words: make([][]core.Span, 1)}
			for _, token := range s.Tokens {
				own.Words[0] = append(own.Words[0], core.Span{Start: token.Start - start, End: token.End - start})
			}
			for _, t := range d.Triggers {
				if start <= t.Start && t.End <= end {
					own.Triggers = append(own.Triggers, t.Bare().Shifted(-start))
				}
			}
			all = append(all, own)
		}
	}
	return all
}
