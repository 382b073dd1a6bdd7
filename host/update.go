package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// An Update is a copy of a model to make, with more labelled text in its counts.
type Update struct {
	Model, Out string
	Documents  []core.Document
	// Dev, if not nil, is what the two models are compared on, and the copy calibrated on.
	Dev []core.Document
	// Paths says, as NAME.KEY=PATH, where files that the model was trained with are now.
	Paths     []string
	Overwrite bool
}

// Updated tells what an update did.
type Updated struct {
	Sentences int `json:"sentences"`
	// Words counts the distinct words whose counts grew, and New those that had none.
	Words int `json:"words"`
	New   int `json:"new_words"`
	// Changed holds the words whose commonest type is now another, the most frequent first.
	// An unseen word's was no event.
	Changed []Change      `json:"changed"`
	Before  *score.Scores `json:"dev_before,omitempty"`
	After   *score.Scores `json:"dev_after,omitempty"`
}

// A Change is a word's counts, the commonest first.
type Change struct {
	Word   string  `json:"word"`
	Before []Count `json:"before"`
	After  []Count `json:"after"`
}

// Update makes the copy. It takes no gradient step.
func (h *Host) Update(ctx context.Context, u Update) (_ *Updated, err error) {
	m, err := readManifest(u.Model)
	if err != nil {
		return nil, err
	}
	if u.Dev != nil && countTriggers(u.Dev) == 0 {
		return nil, errors.New("the dev set has no triggers, so it cannot show a change; give another, or none")
	}
	sentences, sum, err := newSentences(ctx, m, u.Documents)
	if err != nil {
		return nil, err
	}
	running, err := h.forUpdate(ctx, u, *m)
	if err != nil {
		return nil, err
	}
	w, err := openCopy(u.Out, u.Overwrite)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	model, err := h.load(ctx, u.Model, running)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()

	result := &Updated{Sentences: len(sentences), Changed: []Change{}}
	if u.Dev != nil {
		if result.Before, err = model.Evaluate(ctx, u.Dev...); err != nil {
			return nil, err
		}
	}
	if err := model.team.update(ctx, sentences, result); err != nil {
		return nil, err
	}
	training := model.Training()
	if u.Dev != nil {
		tagged, err := model.team.tag(ctx, u.Dev)
		if err != nil {
			return nil, err
		}
		gold := model.Gold(u.Dev...)
		result.After, training.Calibration = score.Documents(gold, tagged), cmp.Or(score.Calibrate(gold, tagged), training.Calibration)
	}
	copied, err := w.take("copy", func(dir string) error { return model.team.saveUpdated(ctx, m.Files, u.Model, dir) })
	if err != nil {
		return nil, err
	}
	m.Updates, training.Dev, m.Result = append(m.Updates, sum), result.After, &training
	return result, w.publish(copied, m)
}

// newSentences labels the documents' words, and returns a hash by which a repeat is known.
func newSentences(ctx context.Context, m *manifest, docs []core.Document) (sentences []core.Sentence, sum string, err error) {
	docs = m.Pipeline.Types.Apply(docs)
	if sentences, err = toCount(ctx, m.Types, docs, 0); err != nil {
		return nil, "", err
	}
	hash := sha256.New()
	for _, s := range sentences {
		err = errors.Join(err, json.NewEncoder(hash).Encode(s))
	}
	switch sum = hex.EncodeToString(hash.Sum(nil)); {
	case len(sentences) == 0:
		return nil, "", errors.New("there are no sentences to add")
	case slices.Contains(m.Updates, sum):
		return nil, "", errors.New("the model has already been updated with these very sentences; adding them again would count them twice")
	case countTriggers(docs) == 0:
		core.Say(ctx, "the text has no triggers, so every word in it counts as no event")
	}
	return sentences, sum, err
}

// forUpdate returns the manifest with the paths that an update may read. Where an option
// followed the encoder, the model's own copy of that stands in, so that no download is needed.
func (h *Host) forUpdate(ctx context.Context, u Update, m manifest) (_ *manifest, err error) {
	p, plugins := m.Pipeline.Clone(), h.Catalogue(ctx)
	for _, c := range p.Components() {
		if c.Description, err = plugins.Describe(c.Plugin); err != nil {
			return nil, err
		}
	}
	if !keepsCounts(p) {
		return nil, fmt.Errorf("only training again can add text to this model: %w", errNoCounts)
	}
	encoder, offered := p.Offering(core.TopicEncoder)
	rest := pipeline.Arguments(u.Paths)
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if encoder != nil && o.Follows == core.TopicEncoder && c.Options[o.Name] == encoder.Options[offered] {
				c.Options[o.Name], err = filepath.Abs(filepath.Join(u.Model, encoder.Name))
			}
			rest = slices.DeleteFunc(rest, func(change pipeline.Change) bool {
				mine := o.Path != "" && change.Key() == c.Name+"."+o.Name
				if mine {
					_, c.Options[o.Name], _ = strings.Cut(change.Assignment, "=")
				}
				return mine
			})
		}
	}
	if len(rest) > 0 {
		return nil, rest[0].Fault("in an update, only an option that names a file or a folder can be set, such as statistics.vectors")
	}
	m.Pipeline = p
	return &m, err
}

// update adds the sentences, and asks the first component with counts what that changed.
func (t *team) update(ctx context.Context, sentences []core.Sentence, result *Updated) error {
	var words []string
	for _, s := range sentences {
		for _, token := range s.Tokens {
			words = append(words, token.Text)
		}
	}
	words = slices.Compact(slices.Sorted(slices.Values(words)))
	witness := t.updaters()[0]
	before, err := t.testimony(ctx, witness, words, nil)
	if err == nil {
		err = t.annotate(ctx, sentences)
	}
	if err == nil {
		err = count(ctx, t.members, sentences)
	}
	if err != nil {
		return err
	}
	after, err := t.testimony(ctx, witness, words, nil)
	result.Words = len(words)
	commonest := func(counts []Count) Count { return append(counts, Count{})[0] }
	for i := range min(len(before.Counts), len(after.Counts)) {
		c := Change{words[i], t.counts(before.Counts[i]), t.counts(after.Counts[i])}
		if len(c.Before) == 0 {
			result.New++
		}
		if commonest(c.Before).Type != commonest(c.After).Type {
			result.Changed = append(result.Changed, c)
		}
	}
	slices.SortStableFunc(result.Changed, func(a, b Change) int { return cmp.Compare(commonest(b.After).Count, commonest(a.After).Count) })
	return err
}

// saveUpdated has the updaters save themselves under dir, and copies the other files of the model.
func (t *team) saveUpdated(ctx context.Context, files seal, model, dir string) error {
	updaters, others := t.updaters(), maps.Clone(files)
	for _, m := range updaters {
		maps.DeleteFunc(others, func(name string, _ checksum) bool { return strings.HasPrefix(name, m.Name+"/") })
	}
	return errors.Join(copyFiles(others, model, dir), save(ctx, updaters, dir))
}
