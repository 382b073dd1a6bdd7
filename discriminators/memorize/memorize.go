// Package memorize is the Memorize baseline of Bethard and Martin (2006): each word
// gets the label that it had most often in training.
package memorize

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// Plugin is the plugin "memorize".
var Plugin = sdk.Discriminator[memorize]{
	Name: "memorize", Version: "1", Seedless: true,
	Doc: "gives each word its most frequent training label",
}

const (
	countsFile  = "counts.json"
	phrasesFile = "phrases.json" // only if a word list had phrases
)

type memorize struct {
	Lowercase bool `toml:"lowercase" help:"count words without regard to case"`

	types    core.Types
	counts   map[string]map[core.Label]int
	phrases  sdk.Phrases
	training []core.Sentence // from Fit until the first Update
}

func (m *memorize) key(word string) string {
	if m.Lowercase {
		return strings.ToLower(word)
	}
	return word
}

func (m *memorize) Fit(_ context.Context, setting core.Setting, set *core.TrainingSet) error {
	m.types = setting.Types
	m.training = set.Sentences
	m.recount()
	return nil
}

func (m *memorize) recount() {
	m.counts = map[string]map[core.Label]int{}
	for _, s := range m.training {
		m.count(s)
	}
}

// Update takes each listed phrase as a unit. Its occurrences in the training set
// then count for the phrase, and no longer for its words.
func (m *memorize) Update(_ context.Context, sentences []core.Sentence) error {
	for _, s := range sentences {
		if sdk.IsPhrase(s) {
			m.phrases.Add(s)
		}
	}
	if m.training != nil && m.phrases.Counts != nil {
		m.recount()
	}
	m.training = nil
	for _, s := range sentences {
		if !sdk.IsPhrase(s) {
			m.count(s)
		}
	}
	return nil
}

func (m *memorize) count(s core.Sentence) {
	for i, counts := range m.phrases.Find(s.Tokens) {
		if s.Ignores(i) {
			continue
		}
		if counts == nil {
			word := m.key(s.Tokens[i].Text)
			if m.counts[word] == nil {
				m.counts[word] = map[core.Label]int{}
			}
			counts = m.counts[word]
		}
		counts[s.Labels[i]] += max(s.Occurrences, 1)
	}
}

func (m *memorize) Label(_ context.Context, batch *core.Batch, _ []*core.Block) ([]core.Prediction, error) {
	predictions := make([]core.Prediction, 0, batch.Words())
	for _, s := range batch.Sentences {
		for i, counts := range m.phrases.Find(s.Tokens) {
			if counts == nil {
				counts = m.counts[m.key(s.Tokens[i].Text)]
			}
			predictions = append(predictions, m.commonest(counts))
		}
	}
	return predictions, nil
}

// commonest returns the label with the highest count, scored by its share. A tie
// goes to O, and then to the first label by name.
func (m *memorize) commonest(counts map[core.Label]int) core.Prediction {
	best := core.Outside
	total := 0
	for label, n := range counts {
		total += n
		if n > counts[best] || n == counts[best] && best != core.Outside && m.types.Name(label) < m.types.Name(best) {
			best = label
		}
	}
	return core.Prediction{Label: best, Score: float32(counts[best]) / float32(max(total, 1))}
}

// Testify gives each word's counts by type. It chooses by label, so B and I count apart there.
func (m *memorize) Testify(_ context.Context, words []string, _ []int32) (t core.Testimony, err error) {
	for _, word := range words {
		counts := make([]int, len(m.types)+1)
		for label, n := range m.counts[m.key(word)] {
			counts[label.Type()] += n
		}
		t.Counts = append(t.Counts, counts)
	}
	return t, nil
}

func (m *memorize) Save(_ context.Context, dir string) error {
	if m.phrases.Counts != nil {
		if err := sdk.SaveJSON(filepath.Join(dir, phrasesFile), m.phrases); err != nil {
			return err
		}
	}
	return sdk.SaveJSON(filepath.Join(dir, countsFile), m.counts)
}

func (m *memorize) Load(_ context.Context, setting core.Setting, dir string) error {
	m.types = setting.Types
	err := sdk.LoadJSON(filepath.Join(dir, phrasesFile), &m.phrases)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return sdk.LoadJSON(filepath.Join(dir, countsFile), &m.counts)
}
