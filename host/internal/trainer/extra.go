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

// readExtra reads the pipeline's further corpus and its word list.
func (d *Data) readExtra(ctx context.Context, p *pipeline.Pipeline) error {
	sources := []struct {
		path string
		read func(context.Context, *pipeline.Pipeline) ([]core.Sentence, error)
	}{{p.Training.ExtraCorpus, d.readExtraCorpus}, {p.Training.WordList, d.readWordList}}
	for _, source := range sources {
		if source.path == "" {
			continue
		}
		if !p.Updates() {
			core.Say(ctx, "leaving out %s: %v", source.path, ErrNoUpdater)
			continue
		}
		sentences, err := source.read(ctx, p)
		if err != nil {
			return err
		}
		d.Extra = append(d.Extra, sentences...)
		core.Say(ctx, "%s adds %d words to the counts", source.path, runtime.WordsIn(sentences))
	}
	return nil
}

func (d *Data) labelExtra(ctx context.Context, path string, docs []core.Document) ([]core.Sentence, error) {
	sentences, err := forUpdate(ctx, d.Types, d.Conventions, docs, len(d.train)+len(d.Extra))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sentences, nil
}

// readExtraCorpus leaves out the documents that train or dev already has.
func (d *Data) readExtraCorpus(ctx context.Context, p *pipeline.Pipeline) ([]core.Sentence, error) {
	path := p.Training.ExtraCorpus
	if err := corpus.KeepToTrain(ctx, &path); err != nil {
		return nil, err
	}
	all, err := corpus.Read(ctx, corpus.Options{Labelled: true}, path)
	if err != nil {
		return nil, err
	}
	docs := overlap.Without(all, slices.Concat(d.train, d.dev))
	if len(docs) < len(all) {
		core.Say(ctx, "%s: leaving out %d document(s) that are in the training or the dev set, since they would "+
			"give the answers away", path, len(all)-len(docs))
	}
	if _, err := CheckOverlap(ctx, d.dev, overlap.Split{Name: "extra_corpus", Documents: docs}); err != nil {
		return nil, err
	}
	return d.labelExtra(ctx, path, p.Types.Apply(docs))
}

// readWordList returns a sentence for each row. If there are no types yet, they are the list's.
func (d *Data) readWordList(ctx context.Context, p *pipeline.Pipeline) ([]core.Sentence, error) {
	list, err := corpus.WordList(p.Training.WordList)
	if err != nil {
		return nil, err
	}
	docs := make([]core.Document, len(list))
	for i, row := range list {
		docs[i] = row.Document
		docs[i].Words = nil // so that it is split as the text to tag will be
		docs[i].Layout = core.Lines
	}
	docs = p.Types.Apply(docs)
	if d.Types == nil {
		d.Types = core.TypesOf(docs)
	}
	if err := checkTypes(d.Types); err != nil {
		return nil, err
	}
	sentences, err := d.labelExtra(ctx, p.Training.WordList, docs)
	sentences = slices.DeleteFunc(sentences, func(s core.Sentence) bool { return s.Ignored != nil })
	for i := range sentences {
		sentences[i].Occurrences = list[sentences[i].Document-len(d.train)-len(d.Extra)].Count
	}
	return sentences, err
}

// fromWordList makes the data of a model that has no training set.
func (d *Data) fromWordList(ctx context.Context, p *pipeline.Pipeline) error {
	if head := p.Discriminator; !head.Description.Updates {
		return fmt.Errorf("%q cannot learn from a word list alone; give a training set, or use memorize", head.Plugin)
	}
	if p.Training.ExtraCorpus != "" {
		return errors.New("training.extra_corpus adds to a training set; " +
			"with none, give that corpus as the training set")
	}
	if err := d.readExtra(ctx, p); err != nil {
		return err
	}
	if len(d.Types) == 0 {
		return core.Faultf(p.Training.WordList, 0, "every row has the type O, so there is nothing to learn")
	}
	return nil
}
