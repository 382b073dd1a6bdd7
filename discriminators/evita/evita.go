// Package evita is the rule-based event recogniser of Saurí et al. (2005), for English.
package evita

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/wordnet"
)

// Plugin is the plugin "evita".
var Plugin = sdk.Discriminator[evita]{
	Name: "evita", Version: "1", Seedless: true,
	Doc:   "Evita's rules: main verbs, predicative adjectives, and the nouns that WordNet or training call events",
	Needs: []string{core.LayerTag, core.LayerLemma, core.LayerHead, core.LayerDependency, core.LayerTime},
}

type evita struct {
	WordNetFolder string `toml:"wordnet_folder" path:"folder" help:"WordNet 3's database files; if empty, they are found or installed"`

	types core.Types
	model struct {
		Nouns nouns `json:"nouns"`
		// TypeCounts says how often each lemma had each type in training. The lemma "" has the sums.
		TypeCounts map[string]map[int]int `json:"type_counts"`
	}
}

const modelFile = "evita.json"

func (d *evita) Prepare(ctx context.Context) error {
	_, err := wordnet.Find(ctx, d.WordNetFolder)
	return err
}

func (d *evita) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) (err error) {
	d.types = setting.Types
	if d.model.Nouns, err = readNouns(ctx, d.WordNetFolder); err != nil {
		return err
	}
	d.model.TypeCounts = map[string]map[int]int{}
	for _, s := range set.Sentences {
		tree, err := syntax.Of(s)
		if err != nil {
			return err
		}
		for i, label := range s.Labels {
			if s.Ignores(i) {
				continue
			}
			if isNounHead(tree, s, i) {
				d.model.Nouns.count(tree, i, label != core.Outside)
			}
			if label != core.Outside {
				d.countType(tree.Lemma[i], label.Type())
				d.countType("", label.Type())
			}
		}
	}
	return nil
}

func (d *evita) countType(lemma string, eventType int) {
	if d.model.TypeCounts[lemma] == nil {
		d.model.TypeCounts[lemma] = map[int]int{}
	}
	d.model.TypeCounts[lemma][eventType]++
}

// Label gives every word the score 1, since rules have no doubt.
func (d *evita) Label(_ context.Context, batch *core.Batch, _ []*core.Block) (all []core.Prediction, err error) {
	for _, s := range batch.Sentences {
		tree, err := syntax.Of(s)
		if err != nil {
			return nil, err
		}
		for i := range s.Tokens {
			p := core.Prediction{Score: 1}
			isEventNoun := isNounHead(tree, s, i) && d.model.Nouns.isEvent(tree, i)
			if isEventNoun || isEventVerb(tree, i) || isEventAdjective(tree, i) {
				p.Label = core.Begin(d.typeOf(tree, i))
			}
			all = append(all, p)
		}
	}
	return all, nil
}

// typeOf gives TimeML's class where the model has that, and otherwise the lemma's commonest type in training.
func (d *evita) typeOf(tree *syntax.Tree, i int) int {
	if index := slices.Index(d.types, classOf(tree, i)); index >= 0 {
		return index + 1
	}
	counts, seen := d.model.TypeCounts[tree.Lemma[i]]
	if !seen {
		counts = d.model.TypeCounts[""]
	}
	best := 1
	for eventType, n := range counts {
		if n > counts[best] || n == counts[best] && eventType < best {
			best = eventType
		}
	}
	return best
}

func (d *evita) Save(_ context.Context, dir string) error {
	return sdk.SaveJSON(filepath.Join(dir, modelFile), d.model)
}

func (d *evita) Load(_ context.Context, setting core.Setting, dir string) error {
	d.types = setting.Types
	return sdk.LoadJSON(filepath.Join(dir, modelFile), &d.model)
}
