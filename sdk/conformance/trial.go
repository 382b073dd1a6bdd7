package conformance

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A trial drives one component at a time, as the host would.
type trial struct {
	Subject
	ctx  context.Context
	dir  string
	mode string // tells a plugin's trials apart
	// forms lists what a discriminator is given.
	forms           []core.Features
	training, fresh []core.Sentence
	component       core.Component
}

func trials(ctx context.Context, s Subject, dir string) []*trial {
	d := s.Description
	t := trial{Subject: s, ctx: ctx, dir: dir, forms: d.Takes, training: sentences(d, true, trainingLines...), fresh: sentences(d, false, newLines...)}
	if !d.Solves || !slices.Contains(d.Takes, core.Dense) {
		return []*trial{&t}
	}
	solved := t
	solved.mode, solved.forms = ", on sparse features alone", []core.Features{core.Sparse}
	return []*trial{&t, &solved}
}

func (t *trial) learns() bool {
	return t.Description.Learns && (!t.Description.Solves || slices.Contains(t.forms, core.Dense))
}

func (t *trial) folder() (string, error) { return os.MkdirTemp(t.dir, "") }

// start replaces the component by a new one, and returns its setting.
func (t *trial) start(seed uint64) (_ core.Setting, err error) {
	if t.component != nil && t.Renew != nil {
		err = t.Renew(t.ctx, t.component)
	} else if err = t.close(); err == nil {
		var c core.Component
		if c, err = t.New(t.ctx); err == nil {
			t.component = c
		}
	}
	return core.Setting{Types: types, Seed: seed, Device: t.Device}, err
}

// fit starts a component, and fits it if it needs that.
func (t *trial) fit() error {
	setting, err := t.start(1)
	if err != nil || !t.Description.Fits {
		return err
	}
	set := &core.TrainingSet{Sentences: t.training}
	all := blocks(t.forms, &core.Batch{Sentences: t.training})
	for _, b := range all {
		set.Inputs = append(set.Inputs, b.Input())
	}
	if !t.learns() {
		set.Blocks = all
	}
	if err := t.component.(core.Fitter).Fit(t.ctx, setting, set); err != nil {
		return fmt.Errorf("fitting: %w", err)
	}
	return nil
}

// extract returns a checked block whose memory is its own.
func (t *trial) extract(batch *core.Batch) (*core.Block, error) {
	b, err := t.component.(core.Extractor).Extract(t.ctx, batch)
	if err == nil {
		err = b.Check(batch.Words())
	}
	if err == nil && batch.Words() > 0 {
		err = b.CheckForm(t.Description.Gives, types)
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

// An answer is all that a component gives for one sentence, as numbers.
type answer struct {
	shape  []int32 // what must be exactly the same
	values []float32
}

func (t *trial) answers(sentences ...core.Sentence) ([]answer, error) {
	batch, all := &core.Batch{Sentences: sentences}, make([]answer, len(sentences))
	byWord := func(add func(a *answer, word int)) {
		word := 0
		for i, s := range batch.Sentences {
			for range s.Tokens {
				add(&all[i], word)
				word++
			}
		}
	}
	switch t.Description.Kind {
	case core.KindAnnotator:
		layers, err := t.component.(core.Annotator).Annotate(t.ctx, batch)
		for _, name := range t.Description.Layers {
			if err == nil && len(layers[name]) != batch.Words() {
				err = fmt.Errorf("its layer %q has %d values for %d words", name, len(layers[name]), batch.Words())
			} else if err == nil {
				byWord(func(a *answer, w int) { a.shape = append(a.shape, int32(crc32.ChecksumIEEE([]byte(layers[name][w])))) })
			}
		}
		return all, err
	case core.KindDiscriminator:
		predictions, err := t.component.(core.Discriminator).Label(t.ctx, batch, blocks(t.forms, batch))
		if err == nil {
			err = types.Check(predictions, batch.Words())
		}
		if err == nil {
			byWord(func(a *answer, w int) {
				a.shape, a.values = append(a.shape, int32(predictions[w].Label)), append(a.values, predictions[w].Score)
			})
		}
		return all, err
	}
	block, err := t.extract(batch)
	if err != nil {
		return nil, err
	}
	for i, b := range block.Split(batch.Sentences) {
		all[i] = answer{slices.Concat([]int32{int32(b.Width)}, b.Ends, b.Columns), b.Values}
		for w, known := range b.Known {
			if !known {
				all[i].shape = append(all[i].shape, int32(w))
			}
		}
	}
	return all, nil
}

// differ says how two runs over the sentences differ by more than rounding, if they do.
func differ(sentences []core.Sentence, a, b []answer, how string) error {
	for i, s := range sentences {
		which := fmt.Sprintf("%s, the sentence that starts with %q", how, s.Tokens[0].Text)
		if !slices.Equal(a[i].shape, b[i].shape) || len(a[i].values) != len(b[i].values) {
			return errors.New(which + " gets other labels, other features or another number of rows")
		}
		var size, most float64
		for j, value := range a[i].values {
			size, most = max(size, math.Abs(float64(value))), max(most, math.Abs(float64(value-b[i].values[j])))
		}
		if most > 2e-4*size+1e-6 {
			return fmt.Errorf("%s gets values that differ by up to %.3g", which, most)
		}
	}
	return nil
}

// compare runs prepare, and then the sentences, twice over.
func (t *trial) compare(how string, first, second func() error) error {
	var both [2][]answer
	for i, prepare := range []func() error{first, second} {
		err := prepare()
		if err == nil {
			both[i], err = t.answers(t.fresh...)
		}
		if err != nil {
			return err
		}
	}
	return differ(t.fresh, both[0], both[1], how)
}
