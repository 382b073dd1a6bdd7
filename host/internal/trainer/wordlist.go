package trainer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/wordlist"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// readWordList reads the pipeline's list, if it has one, and renames its types.
func (d *Data) readWordList(p *pipeline.Pipeline) (err error) {
	if p.Training.WordList == "" {
		return nil
	}
	d.list, err = corpus.WordList(p.Training.WordList)
	for i, row := range d.list {
		d.list[i].Document = p.Types.Apply([]core.Document{row.Document})[0]
	}
	d.entries = wordlist.Entries(d.list, d.Conventions)
	return err
}

// chooseTypes gives the model the types of the training set and of the word list.
func (d *Data) chooseTypes(ctx context.Context, p *pipeline.Pipeline) error {
	trained := core.TypesOf(d.train)
	listed := wordlist.TypesOf(d.entries)
	isTrained := func(name string) bool { return slices.Contains(trained, name) }
	onlyListed := slices.DeleteFunc(slices.Clone(listed), isTrained)
	if len(trained) > 0 && len(onlyListed) > 0 {
		if len(onlyListed) == len(listed) {
			return core.Faultf(p.Training.WordList, 0, "the model has no type %q%s\n"+
				"  training has none of the list's types; rename them to some of: %.500s",
				listed[0], core.Suggest(listed[0], trained), strings.Join(trained, ", "))
		}
		core.Say(ctx, "%s has %d type(s) that training lacks, and that only their listed words will get, such as %q%s",
			p.Training.WordList, len(onlyListed), onlyListed[0], core.Suggest(onlyListed[0], trained))
	}
	d.Types = slices.Sorted(slices.Values(slices.Concat(trained, onlyListed)))
	return checkTypes(d.Types)
}

// addWordList makes the list's rules, and a sentence of each row for the counts.
func (d *Data) addWordList(ctx context.Context, p *pipeline.Pipeline) {
	if d.list == nil {
		return
	}
	d.Rules = rules.FromList(d.entries, d.Types, d.Sentences)
	d.sayDoubted(ctx, p.Training.WordList)
	if !p.Updates() {
		return
	}
	for _, row := range d.list {
		doc := row.Document
		doc.Words = nil // so that it is split as the text to tag will be
		doc.Layout = core.Lines
		sentences := runtime.Split(d.Conventions, doc, len(d.train)+len(d.Extra))
		if lost := d.Types.Encode(sentences, doc.Triggers); lost == nil && len(sentences) == 1 {
			sentences[0].Occurrences = row.Count
			d.Extra = append(d.Extra, sentences[0])
		}
	}
}

func (d *Data) sayDoubted(ctx context.Context, path string) {
	var doubted []string
	for _, w := range d.Rules.Words {
		if w.Doubted {
			doubted = append(doubted, w.Phrase)
		}
	}
	doubted = slices.Compact(doubted)
	if len(doubted) > 0 {
		core.Say(ctx, "%s: the context decides %d word(s) that training or the list also has in another use, "+
			"such as %.100s; to overrule training, give such a word one row with a higher count",
			path, len(doubted), strings.Join(doubted[:min(len(doubted), 5)], ", "))
	}
}

// fromWordList makes the data of a model that has no training set.
func (d *Data) fromWordList(ctx context.Context, p *pipeline.Pipeline) error {
	if head := p.Discriminator; !head.Description.Updates {
		return fmt.Errorf("%q cannot learn from a word list alone; give a training set, or use the preset words",
			head.Plugin)
	}
	if p.Training.ExtraCorpus != "" {
		return errors.New("training.extra_corpus adds to a training set; " +
			"with none, give that corpus as the training set")
	}
	if err := d.chooseTypes(ctx, p); err != nil {
		return err
	}
	if len(d.Types) == 0 {
		return core.Faultf(p.Training.WordList, 0, "every row has the type O, so there is nothing to learn")
	}
	d.addWordList(ctx, p)
	return nil
}
