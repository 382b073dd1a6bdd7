package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

type check struct {
	name    string
	applies func(*trial) bool
	run     func(*trial) error
	fix     string
}

func always(*trial) bool         { return true }
func fits(t *trial) bool         { return t.Description.Fits }
func fitsLabels(t *trial) bool   { return t.Description.Fits && !findsArguments(t) }
func explains(t *trial) bool     { return t.Description.Explains }
func findsSpans(t *trial) bool   { return t.Description.Spans }
func learnsLabels(t *trial) bool { return t.isDiscriminator() && t.learns() }
func takesPriors(t *trial) bool  { return t.isDiscriminator() && slices.Contains(t.forms, core.Prior) }

var checks = []check{
	{"shapes", always, (*trial).shapes,
		"give a row, a label or a value for every word of every sentence, in order, with no padding, and of one " +
			"width; if you count pieces, give a row for each; in a prior, give a score for each label; " +
			"to be given one row a word, declare Pooled"},
	{"empty input", always, (*trial).empty, "for a batch with no sentences, return no rows and no error"},
	{"one word", always, (*trial).oneWord,
		"look for a squeeze that drops a dimension, or a window that needs a neighbour"},
	{"a long sentence", always, (*trial).long,
		"never cut a sentence short: if it is longer than the model can read, read it in windows"},
	{"seeds", always, (*trial).seeds,
		"draw all random numbers from the setting's seed and the batch's; use dropout only in training; " +
			"do not depend on the order of a map or a set"},
	{"independence from the batch", always, (*trial).independence,
		"a sentence's result must not depend on the others in its batch or, if the plugin asks for context, " +
			"on those outside its run: mask any padding, and do not normalise or pool across sentences"},
	{"spans", findsSpans, (*trial).spans, "give each span and type once, counting tokens from the sentence's first"},
	{"arguments", findsArguments, (*trial).arguments, "give each span and role once for a trigger"},
	{"no events", findsArguments, (*trial).noEvents,
		"for sentences with no trigger, return an empty list for each, and in training a loss of zero"},
	{"priors", takesPriors, (*trial).priors,
		"in tagging, add a prior's rows to your own scores; in training, leave it out, since it has no rows"},
	{"gradients", (*trial).learns, (*trial).gradients,
		"look for a detached tensor, a custom backward pass, or a loss that is scaled but not its gradient; " +
			"if you wrote Step yourself, it must obey Plain"},
	{"ignored words", fitsLabels, (*trial).ignoredWords,
		"leave a word that the sentence marks as ignored out of every loss and every count, whatever its label"},
	{"soft labels", learnsLabels, (*trial).softLabels,
		"soft labels are [words, labels], and take the place of the hard ones; do not add the two losses"},
	{"checkpoints", (*trial).learns, (*trial).checkpoints,
		"a checkpoint needs all that training changes: the weights, and the optimizer's moments and count of steps"},
	{"saving and loading", fits, (*trial).saving,
		"save all that fitting and training have made, such as a vocabulary or a weight outside the module, " +
			"and read all of it again on loading"},
	{"explanations", explains, (*trial).explanations,
		"explain the label that tagging gives, and make each margin's parts add up to it"},
}

// runOn fits a component, and runs it on each batch.
func (t *trial) runOn(batches ...[]core.Sentence) error {
	if err := t.fit(); err != nil {
		return err
	}
	width := 0
	for _, batch := range batches {
		answers, err := t.answers(batch)
		if err != nil {
			return err
		}
		for _, a := range answers {
			width = cmp.Or(width, a.width)
			if a.width != width {
				return fmt.Errorf("one block is %d wide, and another %d", width, a.width)
			}
		}
	}
	return nil
}

func (t *trial) shapes() error { return t.runOn(t.fresh, t.fresh[2:], t.training) }
func (t *trial) empty() error  { return t.runOn(nil) }

func (t *trial) oneWord() error { return t.runOn(t.fresh, document(t.Description, 0, "Attack")) }

func (t *trial) long() error {
	return t.runOn(t.fresh, document(t.Description, 0, strings.Repeat("the town was attacked and ", 120)))
}

func (t *trial) seeds() error {
	if err := t.compare("asked twice", t.fit, func() error { return nil }); err != nil {
		return err
	}
	trainAfresh := func() error { return errors.Join(t.close(), t.train()) }
	return t.compare("after the same training with the same seed", t.train, trainAfresh)
}

func (t *trial) independence() error {
	if err := t.train(); err != nil {
		return err
	}
	together, err := t.answers(t.fresh)
	if err != nil {
		return err
	}
	units := slices.Collect(slices.Chunk(t.fresh, 1))
	if t.Description.Context {
		units = sdk.Runs(t.fresh)
	}
	var alone []answer
	for _, unit := range slices.Backward(units) { // in case it remembers the last batch
		own, err := t.answers(unit)
		if err != nil {
			return err
		}
		alone = append(own, alone...)
	}
	return differ(t.fresh, together, alone, "alone and in a batch")
}

func (t *trial) saving() error {
	return t.compare("before saving and after loading", t.train, t.reload)
}

// reload saves the component, and loads a new one from another place.
func (t *trial) reload() error {
	dir, err := t.folder()
	if err != nil {
		return err
	}
	if err := t.component.(core.Fitter).Save(t.ctx, dir); err != nil {
		return fmt.Errorf("saving: %w", err)
	}
	if err := t.close(); err != nil { // so that nothing survives in a global variable
		return err
	}
	moved := dir + "-moved"
	if err := os.Rename(dir, moved); err != nil {
		return err
	}
	setting, err := t.start(0) // the host gives no seed
	if err != nil {
		return err
	}
	if err := t.component.(core.Fitter).Load(t.ctx, setting, moved); err != nil {
		return fmt.Errorf("loading: %w", err)
	}
	return nil
}
