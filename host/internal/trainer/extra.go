package trainer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// ErrNoUpdater is why a pipeline cannot take in text without training.
var ErrNoUpdater = errors.New("none of its plugins keeps counts; statistics and memorize do")

// forUpdate splits and labels documents for a [core.Updater]. They are numbered from first.
// The words of a trigger whose type the model lacks are ignored, since they are not Other either.
func forUpdate(
	ctx context.Context, types core.Types, conventions *segment.Conventions, docs []core.Document, first int,
) (sentences []core.Sentence, err error) {
	present := core.TypesOf(docs)
	unknown := slices.DeleteFunc(slices.Clone(present), func(name string) bool { return slices.Contains(types, name) })
	if len(unknown) > 0 && len(unknown) == len(present) {
		return nil, fmt.Errorf("the model has no type %q%s\n"+
			"  counts cannot add a type: rename those triggers, or train on them; its types: %s",
			unknown[0], core.Suggest(unknown[0], types), strings.Join(types, ", "))
	}
	lostByType := map[string]int{}
	lost := 0
	for i, d := range docs {
		own := runtime.Split(conventions, d, first+i)
		for _, t := range types.Encode(own, d.Triggers) {
			lostByType[t.Type]++
			lost++
		}
		sentences = append(sentences, own...)
	}
	for _, name := range unknown {
		core.Say(ctx, "leaving out the words of %d trigger(s) of the type %q, which the model lacks and only "+
			"training can add", lostByType[name], name)
		lost -= lostByType[name]
	}
	if lost > 0 {
		core.Say(ctx, "%d trigger(s) overlap another or do not fit the words; they are not counted", lost)
	}
	return sentences, nil
}

// addExtraCorpus leaves out the documents that train or dev already has.
func (d *Data) addExtraCorpus(ctx context.Context, p *pipeline.Pipeline) error {
	path := p.Training.ExtraCorpus
	if path == "" {
		return nil
	}
	if !p.Updates() {
		core.Say(ctx, "leaving out %s: %v", path, ErrNoUpdater)
		return nil
	}
	if err := corpus.KeepToTrain(ctx, &path); err != nil {
		return err
	}
	all, err := corpus.Read(ctx, corpus.Options{Labelled: true}, path)
	if err != nil {
		return err
	}
	docs := overlap.Without(all, slices.Concat(d.train, d.dev))
	if len(docs) < len(all) {
		core.Say(ctx, "%s: leaving out %d document(s) that are in the training or the dev set, since they would "+
			"give the answers away", path, len(all)-len(docs))
	}
	if _, err := CheckOverlap(ctx, d.dev, overlap.Split{Name: "extra_corpus", Documents: docs}); err != nil {
		return err
	}
	if d.Extra, err = forUpdate(ctx, d.Types, d.Conventions, p.Types.Apply(docs), len(d.train)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	core.Say(ctx, "%s adds %d words to the counts", p.Training.ExtraCorpus, runtime.WordsIn(d.Extra))
	return nil
}
