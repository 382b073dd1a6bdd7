// Package conformance checks that a plugin keeps the promises of package core. The
// command "evoke plugins test" runs it on a plugin in any language, and [Test] in a Go test.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/evoke-nlp/evoke/core"
)

// A Subject is a plugin with its options set.
type Subject struct {
	Description core.Description
	// New makes a component. Only one is in use at a time.
	New func(context.Context) (core.Component, error)
	// Renew, if not nil, turns a component into a new one sooner than New would make one,
	// as by keeping its process.
	Renew func(context.Context, core.Component) error
	// Device is as in [core.Setting].
	Device string
}

// A Result is the outcome of one check.
type Result struct {
	Check string
	// Err is nil if the plugin passed. Otherwise Fix says what to mend.
	Err error
	Fix string
}

type check struct {
	name    string
	applies func(*trial) bool
	run     func(*trial) error
	fix     string
}

func always(*trial) bool { return true }

var checks = []check{
	{"shapes", always, (*trial).shapes,
		"give a row, a label or a value for every word of every sentence, in order, with no padding, and of one width; if you count pieces, give a row for each; in a prior, give a score for each label"},
	{"empty input", always, (*trial).empty, "for a batch with no sentences, return no rows and no error"},
	{"one word", always, (*trial).oneWord, "look for a squeeze that drops a dimension, or a window that needs a neighbour"},
	{"a long sentence", always, (*trial).long, "never cut a sentence short: if it is longer than the model can read, read it in windows"},
	{"seeds", always, (*trial).seeds,
		"draw all random numbers from the setting's seed and the batch's; use dropout only in training; do not depend on the order of a map or a set"},
	{"independence from the batch", always, (*trial).independence,
		"a sentence's result must not depend on the others in its batch: mask any padding, and do not normalise or pool across sentences"},
	{"gradients", (*trial).learns, (*trial).gradients,
		"look for a detached tensor, a custom backward pass, or a loss that is scaled but not its gradient; if you wrote Step yourself, it must obey Plain"},
	{"checkpoints", (*trial).learns, (*trial).checkpoints, "a checkpoint needs all that training changes: the weights, and the optimizer's moments and count of steps"},
	{"saving and loading", func(t *trial) bool { return t.Description.Fits }, (*trial).saving,
		"save all that fitting and training have made, such as a vocabulary or a weight outside the module, and read all of it again on loading"},
	{"explanations", func(t *trial) bool { return t.Description.Explains }, (*trial).explanations,
		"explain the label that Label gives, and make each margin's parts add up to it"},
}

// Check runs the checks that apply to a plugin, and passes each result to report. If the
// shapes are wrong, it stops there.
func Check(ctx context.Context, s Subject, report func(Result)) error {
	dir, err := os.MkdirTemp("", "evoke-test-")
	if err != nil {
		return err
	}
	err = describes(s.Description)
	report(Result{"description", err, "mend the plugin's declaration"})
	var closing error
	for _, t := range trials(ctx, s, dir) {
		for _, c := range checks {
			if err != nil || ctx.Err() != nil || !c.applies(t) {
				continue
			}
			failure := c.run(t)
			if failure != nil {
				failure = errors.Join(failure, t.close())
			}
			if report(Result{c.name + t.mode, failure, c.fix}); c.name == "shapes" {
				err = failure
			}
		}
		closing = errors.Join(closing, t.close())
	}
	return errors.Join(ctx.Err(), closing, os.RemoveAll(dir))
}

// T is the part of *testing.T that [Test] uses.
type T interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
}

// Test checks a plugin in this process. The options, which may be nil, replace its defaults.
func Test(t T, p core.Plugin, options map[string]any) {
	t.Helper()
	s := Subject{Description: p.Describe().With(options), New: func(context.Context) (core.Component, error) { return p.New(options) }, Device: "cpu"}
	err := Check(t.Context(), s, func(r Result) {
		if r.Err != nil {
			t.Errorf("%s: %s: %v\n  to mend it: %s", s.Description.Name, r.Check, r.Err, r.Fix)
		}
	})
	if err != nil {
		t.Errorf("%v", err)
	}
}

func describes(d core.Description) (err error) {
	need := func(ok bool, format string, args ...any) {
		if !ok {
			err = errors.Join(err, fmt.Errorf(format, args...))
		}
	}
	need(d.Name != "" && d.Doc != "", "it needs a name, and a line that says what it does")
	need(d.Fits || !d.Learns, "it learns, so it must also fit, save and load")
	switch d.Kind {
	case core.KindAnnotator:
		need(len(d.Layers) > 0, "an annotator must list its layers")
	case core.KindSemantic, core.KindStatistical:
		need(d.Gives == core.Dense || d.Gives == core.Sparse || d.Gives == core.Prior, "an extractor gives %q or %q features", core.Dense, core.Sparse)
	default:
		need(d.Kind == core.KindDiscriminator, "its kind is %q, not annotator, semantic, statistical or discriminator", d.Kind)
	}
	taken := map[string]bool{"plugin": true, "name": true, "learning_rate_factor": true, "frozen": true}
	for _, o := range d.Options {
		need(!taken[o.Name], "its option %q is declared twice, or is a key that every component has", o.Name)
		need(o.Help != "", "its option %q needs a line of help", o.Name)
		taken[o.Name] = true
	}
	return err
}

func (t *trial) close() error {
	closer, ok := t.component.(io.Closer)
	if t.component = nil; ok {
		return closer.Close()
	}
	return nil
}
