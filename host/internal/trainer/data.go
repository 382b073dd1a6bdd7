package trainer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/core/wordlist"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// maxTypes is the most event types in a model. The largest ontologies in use have about 3,500.
const maxTypes = 10000

// Data is a corpus made ready for training.
type Data struct {
	runtime.Data
	Types       core.Types
	Schema      core.Schema
	Conventions *segment.Conventions
	Rules       *rules.Rules // nil without a word list

	list    []corpus.ListedWord
	entries []wordlist.Entry // of the list
	train   []core.Document
	dev     []core.Document // empty if there is nothing to choose an epoch by
	overlap *overlap.Result // nil unless dev shares text with train
}

// CountTriggers returns the number of triggers in all the documents.
func CountTriggers(docs []core.Document) int {
	n := 0
	for _, d := range docs {
		n += len(d.Triggers)
	}
	return n
}

func (d *Data) sizes() *store.Sizes {
	if len(d.Sentences) == 0 {
		return nil
	}
	return &store.Sizes{
		Sentences: len(d.Sentences),
		Words:     runtime.WordsIn(d.Sentences),
		Triggers:  CountTriggers(d.train),
	}
}

// CheckGold reports the first document that cannot be learnt from or scored against.
func CheckGold(docs []core.Document) error {
	for _, d := range docs {
		if d.Unlabelled {
			return fmt.Errorf("document %.60q is unlabelled, which is not the same as having no events; "+
				"label it, or leave it out", d.ID)
		}
		if err := d.Check(); err != nil {
			return err
		}
	}
	return nil
}

// CheckOverlap refuses a dev set that is mostly in the text that is learnt from, and tells of a
// smaller overlap. It returns nil if there is none.
func CheckOverlap(ctx context.Context, dev []core.Document, learnt overlap.Split) (*overlap.Result, error) {
	if len(dev) == 0 || len(learnt.Documents) == 0 {
		return nil, nil
	}
	result, err := overlap.Check(overlap.Split{Name: "dev", Documents: dev}, learnt)
	if err != nil || !result.Found() {
		return nil, err
	}
	core.Say(ctx, "%s", result)
	return &result, nil
}

// Prepare checks the documents, holds some out if dev is nil, and splits and labels the rest.
func Prepare(ctx context.Context, p *pipeline.Pipeline, train, dev []core.Document) (_ *Data, err error) {
	if err := errors.Join(CheckGold(train), CheckGold(dev)); err != nil {
		return nil, err
	}
	if p.Training.SoftLabels && !p.Learns() {
		return nil, errors.New("training.soft_labels needs a pipeline that trains by gradient; remove it")
	}
	present := core.TypesOf(slices.Concat(train, dev))
	for _, old := range slices.Sorted(maps.Keys(p.Types)) {
		if old != core.AnyType && !slices.Contains(present, old) && len(train) > 0 {
			core.Say(ctx, "[types] names %q, which no training or dev trigger has%s", old, core.Suggest(old, present))
		}
	}
	train = p.Types.Apply(train)
	if err := checkTypes(core.TypesOf(train)); err != nil {
		return nil, err
	}
	d := &Data{dev: p.Types.Apply(dev), Conventions: segment.Learn(train)}
	if dev != nil && CountTriggers(d.dev) == 0 {
		return nil, errors.New(
			"the dev set has no triggers, so it cannot tell one epoch from another; give another, or none")
	}
	if d.overlap, err = CheckOverlap(ctx, d.dev, overlap.Split{Name: "train", Documents: train}); err != nil {
		return nil, err
	}
	if err := d.readWordList(p); err != nil {
		return nil, err
	}
	if len(train) == 0 && p.Training.WordList != "" && p.Arguments == nil {
		return d, d.fromWordList(ctx, p)
	}
	if err := d.fromDocuments(ctx, p, train); err != nil {
		return nil, err
	}
	if p.Arguments != nil {
		if err := d.addEvents(ctx, p.Training.SoftLabels); err != nil {
			return nil, err
		}
	}
	if err := d.readRawText(ctx, p.Training.RawText); err != nil {
		return nil, err
	}
	if err := d.addExtraCorpus(ctx, p); err != nil {
		return nil, err
	}
	d.addWordList(ctx, p)
	return d, nil
}

func checkTypes(types core.Types) error {
	if len(types) <= maxTypes {
		return nil
	}
	return fmt.Errorf("there are %d event types, such as %.40q, and a model can have at most %d; check that "+
		"they are types, and not ids or words, or merge them in the pipeline's [types]", len(types), types[0], maxTypes)
}

func (d *Data) fromDocuments(ctx context.Context, p *pipeline.Pipeline, train []core.Document) error {
	if CountTriggers(train) == 0 {
		return errors.New("the training set has no triggers, so there is nothing to learn; " +
			"see how it is read with: evoke convert PATH --to text")
	}
	d.train = segment.Units(train)
	units := "documents"
	if len(train) < segment.FewDocuments {
		units = "blocks of sentences"
	}
	if d.dev == nil {
		d.holdOut(ctx, p, units)
	}
	if err := d.chooseTypes(ctx, p); err != nil {
		return err
	}
	var lost []core.Trigger
	targets := 0
	for i, unit := range d.train {
		sentences := runtime.Split(d.Conventions, unit, i)
		lost = append(lost, d.encode(sentences, unit.Triggers, p.Training.SoftLabels)...)
		for _, s := range sentences {
			targets += len(s.Targets)
		}
		d.Sentences = append(d.Sentences, sentences...)
	}
	if targets == 0 {
		return errors.New("no training trigger starts and ends at the edges of words; " +
			"see them with: evoke inspect PATH")
	}
	triggers := CountTriggers(d.train)
	core.Say(ctx, "training on %d %s: %d sentences, %d triggers of %d type(s)",
		len(d.train), units, len(d.Sentences), triggers, len(d.Types))
	spans := p.Discriminator.Description.Spans
	switch {
	case spans && targets < triggers:
		core.Say(ctx, "%d trigger(s) do not fit the words; they are not learnt from", triggers-targets)
	case !spans && len(lost) > 0:
		core.Say(ctx, "%d trigger(s), such as %q, overlap another or do not fit the words; they are not learnt from",
			len(lost), lost[0].Text)
	}
	return nil
}

// encode labels a document's sentences, and returns the triggers that B-I-O labels cannot express.
// With soft labels, the hard ones are of the triggers that are likelier than not.
func (d *Data) encode(sentences []core.Sentence, triggers []core.Trigger, soft bool) (lost []core.Trigger) {
	withDoubtful := slices.Clone(sentences)
	d.Types.Encode(withDoubtful, triggers)
	lost = d.Types.Encode(sentences, likely(triggers, soft))
	for i := range sentences {
		s := &sentences[i]
		s.Targets = withDoubtful[i].Targets
		if !soft {
			for k := range s.Targets {
				s.Targets[k].Score = 1
			}
		}
		if slices.ContainsFunc(s.Targets, func(t core.TokenSpan) bool { return t.Score < 1 }) {
			d.Types.Soften(s)
		}
	}
	return lost
}

// likely returns a copy of the triggers. With soft labels it has only those that are likelier than not.
func likely(triggers []core.Trigger, soft bool) []core.Trigger {
	isDoubtful := func(t core.Trigger) bool { return soft && t.Score > 0 && t.Score <= 0.5 }
	return slices.DeleteFunc(slices.Clone(triggers), isDoubtful)
}

func (d *Data) holdOut(ctx context.Context, p *pipeline.Pipeline, units string) {
	if !p.Learns() {
		core.Say(ctx, "no dev set, and no epoch to choose: nothing is held out")
		return
	}
	all := len(d.train)
	d.train, d.dev = HoldOut(d.train, p.Training.DevShare)
	if len(d.dev) == 0 {
		core.Say(ctx, "no dev set, and none held out: the last epoch will be kept")
		return
	}
	core.Say(ctx, "no dev set: holding out %d of the %d training %s (%d triggers)",
		len(d.dev), all, units, CountTriggers(d.dev))
}

func (d *Data) readRawText(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	if err := corpus.KeepToTrain(ctx, &path); err != nil {
		return err
	}
	for doc, err := range corpus.Documents(ctx, corpus.Options{}, path) {
		if err != nil {
			return err
		}
		d.Unlabelled = append(d.Unlabelled, runtime.Split(d.Conventions, doc, len(d.Unlabelled))...)
	}
	return nil
}
