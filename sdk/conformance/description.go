package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

var forms = []core.Features{core.Dense, core.Sparse, core.Prior}

func checkDescription(d core.Description) (err error) {
	need := func(ok bool, format string, args ...any) {
		if !ok {
			err = errors.Join(err, fmt.Errorf(format, args...))
		}
	}
	need(d.Name != "" && d.Doc != "", "it needs a name, and a line that says what it does")
	need(d.Fits || !d.Learns, "it learns, so it must also fit, save and load")
	need(!d.Spans || d.Kind == core.KindDiscriminator, "only a discriminator gives spans")
	switch d.Kind {
	case core.KindAnnotator:
		need(len(d.Layers) > 0, "an annotator must list its layers")
		need(len(d.Takes) == 0, "an annotator takes no features")
	case core.KindSemantic, core.KindStatistical:
		need(slices.Contains(forms, d.Gives), "it gives %q, but an extractor gives one of %q", d.Gives, forms)
	case core.KindDiscriminator, core.KindArguments:
	default:
		need(false, "its kind is %q, not annotator, semantic, statistical, discriminator or arguments", d.Kind)
	}
	for _, form := range d.Takes {
		need(slices.Contains(forms, form), "it takes %q, which is not one of %q", form, forms)
	}

	taken := map[string]bool{"plugin": true, "name": true, "learning_rate_factor": true, "frozen": true}
	taken["input"] = len(d.Takes) > 0 && d.Kind != core.KindDiscriminator
	for _, o := range d.Options {
		need(!taken[o.Name], "its option %q is declared twice, or is a key that every component has", o.Name)
		need(o.Help != "", "its option %q needs a line of help", o.Name)
		taken[o.Name] = true
	}
	for _, v := range d.Variants {
		declared := slices.ContainsFunc(d.Options, func(o core.Option) bool { return o.Name == v.Option })
		need(declared, "it has a variant for the option %q, but no such option", v.Option)
	}
	return err
}
