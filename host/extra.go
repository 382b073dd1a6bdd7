package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

var errNoCounts = errors.New("none of its plugins keeps counts; statistics and memorize do")

func keepsCounts(p *pipeline.Pipeline) bool {
	return slices.ContainsFunc(p.Components(), func(c *pipeline.Component) bool { return c.Description.Updates })
}

// toCount labels the words of documents for a model's counts. They are numbered from first.
// The words of a trigger whose type the model lacks are left out, since they are not Other either.
func toCount(ctx context.Context, types core.Types, docs []core.Document, first int) (sentences []core.Sentence, err error) {
	present := core.TypesOf(docs)
	unknown := slices.DeleteFunc(slices.Clone(present), func(name string) bool { return slices.Contains(types, name) })
	if len(unknown) > 0 && len(unknown) == len(present) {
		return nil, fmt.Errorf("the model has no type %q%s\n  counts cannot add a type: rename those triggers, or train on them; its types: %s",
			unknown[0], core.Suggest(unknown[0], types), strings.Join(types, ", "))
	}
	lost, foreign := 0, map[string]int{}
	for i, d := range docs {
		own, barred := segment.Sentences(d), map[int]bool{}
		for _, t := range types.Encode(own, d.Triggers) {
			if !slices.Contains(unknown, t.Type) {
				lost++
				continue
			}
			foreign[t.Type]++
			for at := t.Start; at < t.End; at++ {
				barred[at] = true
			}
		}
		for _, s := range own {
			kept := core.Sentence{Document: first + i}
			for w, token := range s.Tokens {
				if s.Labels[w] != core.Outside || !barred[token.Start] && !barred[token.End-1] {
					kept.Tokens, kept.Labels = append(kept.Tokens, token), append(kept.Labels, s.Labels[w])
				}
			}
			if kept.Tokens != nil {
				sentences = append(sentences, kept)
			}
		}
	}
	for _, name := range unknown {
		core.Say(ctx, "leaving out the words of %d trigger(s) of the type %q, which the model lacks and only training can add", foreign[name], name)
	}
	if lost > 0 {
		core.Say(ctx, "%d trigger(s) overlap another or do not fit the words; they are not counted", lost)
	}
	return sentences, nil
}

// extraSentences reads what a pipeline adds to its counts beyond the training set.
func extraSentences(ctx context.Context, job *Job, d *data) (sentences []core.Sentence, err error) {
	for i, path := range []string{job.Pipeline.Training.ExtraCorpus, job.Pipeline.Training.WordList} {
		var docs []core.Document
		switch {
		case path == "":
			continue
		case !keepsCounts(job.Pipeline):
			core.Say(ctx, "leaving out %s: %v", path, errNoCounts)
			continue
		case i == 1:
			var list []corpus.ListedWord
			list, err = corpus.WordList(path)
			for _, row := range list {
				docs = append(docs, slices.Repeat([]core.Document{row.Document}, row.Count)...)
			}
		default:
			docs, err = extraCorpus(ctx, job)
		}
		if err != nil {
			return nil, err
		}
		more, err := toCount(ctx, d.types, job.Pipeline.Types.Apply(docs), len(d.sentences)+len(sentences))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		sentences = append(sentences, more...)
		core.Say(ctx, "%s adds %d words to the counts", path, (&core.Batch{Sentences: more}).Words())
	}
	return sentences, nil
}

// extraCorpus reads the pipeline's further corpus, without the documents that the job already has.
func extraCorpus(ctx context.Context, job *Job) ([]core.Document, error) {
	path := job.Pipeline.Training.ExtraCorpus
	docs, err := corpus.Read(ctx, corpus.Options{Labelled: true}, path)
	if err != nil {
		return nil, err
	}
	own, all := map[string]bool{}, len(docs)
	for _, doc := range slices.Concat(job.Train, job.Dev) {
		own[doc.Text] = true
	}
	if docs = slices.DeleteFunc(docs, func(doc core.Document) bool { return own[doc.Text] }); len(docs) < all {
		core.Say(ctx, "%s: leaving out %d document(s) that are in the training or the dev set, since they would give the answers away", path, all-len(docs))
	}
	return docs, nil
}

func (t *team) updaters() []*member {
	return slices.DeleteFunc(slices.Clone(t.members), func(m *member) bool { return !m.Description.Updates })
}

// count adds annotated sentences to the counts of those members that keep any.
func count(ctx context.Context, members []*member, sentences []core.Sentence) error {
	return together(ctx, members, func(ctx context.Context, m *member) error {
		if !m.Description.Updates || len(sentences) == 0 {
			return nil
		}
		return m.running.(core.Updater).Update(ctx, sentences)
	})
}
