// Package conformance checks that a plugin keeps the promises of package core. The
// command "evoke plugins test" runs it on a plugin in any language, and [Test] in a Go test.
package conformance

import (
	"context"
	"errors"
	"maps"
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
	// Note, of a check that passed, names an optional part of the contract that the plugin leaves unused.
	Note string
}

// A note is what a check returns to pass with a [Result.Note].
type note string

func (n note) Error() string { return string(n) }

// Check runs the checks that apply to a plugin, and passes each result to report. If the
// description or the shapes are wrong, it stops there.
func Check(ctx context.Context, s Subject, report func(Result)) error {
	fault := checkDescription(s.Description)
	report(Result{Check: "description", Err: fault, Fix: "mend the plugin's declaration"})
	if fault == nil {
		return runTrials(ctx, s, report)
	}
	return ctx.Err()
}

func runTrials(ctx context.Context, s Subject, report func(Result)) error {
	dir, err := os.MkdirTemp("", "evoke-test-")
	if err != nil {
		return err
	}
	for _, t := range trials(ctx, s, dir) {
		shapesAreRight := t.runChecks(report)
		err = errors.Join(err, t.close())
		if !shapesAreRight {
			break
		}
	}
	return errors.Join(ctx.Err(), err, os.RemoveAll(dir))
}

func (t *trial) runChecks(report func(Result)) (shapesAreRight bool) {
	for _, c := range checks {
		if t.ctx.Err() != nil || !c.applies(t) {
			continue
		}
		result := Result{Check: c.name + t.mode, Fix: c.fix}
		var remark note
		if err := c.run(t); errors.As(err, &remark) {
			result.Note = string(remark)
		} else if err != nil {
			result.Err = errors.Join(err, t.close())
		}
		report(result)
		if c.name == "shapes" && result.Err != nil {
			return false
		}
	}
	return true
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
	d := p.Describe()
	err := Check(t.Context(), InProcess(p, options), func(r Result) {
		if r.Err != nil {
			t.Errorf("%s: %s: %v\n  to mend it: %s", d.Name, r.Check, r.Err, r.Fix)
		}
	})
	if err != nil {
		t.Errorf("%v", err)
	}
}

// InProcess returns the subject that [Test] checks.
func InProcess(p core.Plugin, options map[string]any) Subject {
	d := p.Describe()
	values := map[string]any{}
	for _, o := range d.Options {
		values[o.Name] = o.Default
	}
	maps.Copy(values, options)
	return Subject{
		Description: d.With(values),
		New:         func(context.Context) (core.Component, error) { return p.New(values) },
		Device:      "cpu",
	}
}
