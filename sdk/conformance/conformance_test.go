package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/discriminators/joint"
)

// wantOutcome runs the kit, and compares the checks that fail, and those with a note, with want.
// A want that ends in "…" is only the first.
func wantOutcome(t *testing.T, s Subject, want string) {
	t.Helper()
	var got []string
	err := Check(t.Context(), s, func(r Result) {
		if r.Err != nil {
			t.Logf("%s: %v", r.Check, r.Err)
			got = append(got, r.Check)
		}
		if r.Note != "" {
			got = append(got, "a note on "+r.Check)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if first, more := strings.CutSuffix(want, "…"); more {
		want = first
		got = got[:min(1, len(got))]
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// wrapped returns the subject with each of its components passed through wrap.
func wrapped(s Subject, wrap func(core.Component) core.Component) Subject {
	inner := s.New
	s.New = func(ctx context.Context) (core.Component, error) {
		c, err := inner(ctx)
		return wrap(c), err
	}
	return s
}

func TestDescriptionsThatAreBrokenOnPurpose(t *testing.T) {
	for want, spoil := range map[string]func(*core.Description){
		`it takes "wide"`:             func(d *core.Description) { d.Takes = []core.Features{"wide"} },
		"only a discriminator":        func(d *core.Description) { d.Kind, d.Spans = core.KindSemantic, true },
		"an annotator takes no":       func(d *core.Description) { d.Kind = core.KindAnnotator },
		`a variant for the option "x`: func(d *core.Description) { d.Variants = []core.Variant{{Option: "x"}} },
		`its option "input"`: func(d *core.Description) {
			d.Kind = core.KindSemantic
			d.Options = append(slices.Clone(d.Options), core.Option{Name: "input", Help: "a clash"})
		},
	} {
		d := joint.Plugin.Describe()
		spoil(&d)
		if err := checkDescription(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
