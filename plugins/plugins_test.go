package plugins

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/conformance"
)

var update = flag.Bool("update", false, "rewrite docs/options.md")

func TestTheOptionsPageIsCurrent(t *testing.T) {
	var page strings.Builder
	section := func(title, about string, options []core.Option) {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", title, about)
		if len(options) > 0 {
			page.WriteString("\n| Key | Default | Meaning |\n| --- | --- | --- |\n")
		}
		for _, o := range options {
			help := strings.ReplaceAll(o.Help, "~", `\~`)
			if o.Choices != nil {
				help = "`" + strings.Join(o.Choices, "`, `") + "`: " + help
			}
			fmt.Fprintf(&page, "| `%s` | `%#v` | %s |\n", o.Name, o.Default, help)
		}
	}
	page.WriteString("# Options\n\n<!-- Written by: go test ./plugins -update -->\n" +
		"Every key of a [pipeline](pipelines.md), with the value that it has if the file does not set it.\n")
	section("`[training]`", "All but the last three are for pipelines that learn by gradient.",
		sdk.Options[pipeline.Training]())
	section("Every component",
		"These stand beside a plugin's own options, as does [`input`](pipelines.md#chaining-extractors).",
		sdk.Options[pipeline.CommonKeys]())
	for _, p := range Builtin() {
		d := p.Describe()
		section("`"+d.Name+"`", fmt.Sprintf("As %s: %s.", pipeline.Role(d.Kind), d.Doc), d.Options)
	}
	const path = "../docs/options.md"
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != page.String() {
		t.Errorf("run go test ./plugins -update:\n%s", cmp.Diff(string(got), page.String()))
	}
}

func TestTheBuiltInsPassTheConformanceKit(t *testing.T) {
	bert := tiny.Path("bert")
	options := map[string][]map[string]any{
		"dmbert": {{"model": bert}, {"model": tiny.Path("roberta")}, {"model": bert, "query": "the", "masks": 2}},
		"statistics": {
			{"model": bert, "width": 8},
			{"vectors": tiny.Path("vectors.txt"), "rescale": false, "tune_vectors": true, "width": 8},
			{"features": "direct"},
			{"features": "prior"},
		},
		"lexical": {nil, {"word_class": true, "governing": true, "temporal": true, "negation": true},
			{"bigrams": true, "dependencies": true, "entities": true}},
		"rnn":       {nil, {"cell": "gru", "layers": 2, "hidden": 8}},
		"vectors":   {{"model": bert}, {"file": tiny.Path("vectors.txt"), "tune": false}},
		"graph":     {nil, {"kind": "mean", "hidden": 8}, {"kind": "edges", "hidden": 8, "all_layers": true}},
		"roles":     {nil, {"hidden": 8, "threshold": 0.1}},
		"selection": {nil, {"masks": 1}},
		"spans":     {nil, {"layer_norm": false, "max_words": 3}},
	}
	for _, p := range Builtin() {
		name := p.Describe().Name
		if _, foreign := p.(core.Program); foreign || name == "evita" {
			continue // tagged tests check those, which need installing
		}
		variants := options[name]
		if variants == nil {
			variants = []map[string]any{nil}
		}
		for _, each := range variants {
			conform(t, p, each)
		}
	}
}

// conform takes a note for a failure too, since a built-in uses the whole contract.
func conform(t *testing.T, p core.Plugin, options map[string]any) {
	err := conformance.Check(t.Context(), conformance.InProcess(p, options), func(r conformance.Result) {
		if r.Err != nil || r.Note != "" {
			t.Errorf("%s with %v: %s: %v %s", p.Describe().Name, options, r.Check, r.Err, r.Note)
		}
	})
	if err != nil {
		t.Error(err)
	}
}
