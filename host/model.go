package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/explain"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
)

// A Model is a loaded model. Many goroutines may use it at once.
type Model struct {
	manifest *store.Manifest
	running  *runtime.Pipeline
	words    *wordFilter // or nil

	mu     sync.RWMutex // shared by the calls under way
	closed bool
}

var errClosed = errors.New("the model is closed")

// Load checks a model's files against its manifest and starts its plugins. Close the model when done with it.
// The name is that of a folder, a packed model, a ready model, or OWNER/NAME[@REVISION] on huggingface.co.
func (h *Host) Load(ctx context.Context, name string) (*Model, error) {
	m, err := h.read(ctx, name)
	if err != nil {
		return nil, err
	}
	if h.Precision != "" {
		if m.Pipeline, err = m.Pipeline.WithPrecision(h.Precision); err != nil {
			return nil, fmt.Errorf("--precision: %w", err)
		}
	}
	var words *wordFilter
	if h.Words != "" {
		if words, err = readWordFilter(h.Words, m); err != nil {
			return nil, err
		}
	}
	model, err := h.load(ctx, m.Dir, m)
	if err == nil {
		model.words = words
	}
	return model, err
}

// read checks a model's files, and finds its plugins.
func (h *Host) read(ctx context.Context, name string) (*store.Manifest, error) {
	m, err := h.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := m.Describe(h.Catalogue(ctx)); err != nil {
		return nil, err
	}
	for _, c := range m.Pipeline.Components() {
		if c.Description.Version != c.Version {
			core.Say(ctx, "%s was trained with version %q of plugin %q, but version %q is installed; "+
				"its answers may differ", name, c.Version, c.Plugin, c.Description.Version)
		}
	}
	return m, nil
}

// load runs the files of a model as a manifest describes them.
func (h *Host) load(ctx context.Context, dir string, m *store.Manifest) (*Model, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	setup := runtime.Setup{Types: m.Types, Schema: m.Schema, Conventions: m.Conventions, Rules: m.Rules}
	running, err := h.start(ctx, m.Pipeline, setup)
	if err != nil {
		return nil, err
	}
	if err := running.Load(ctx, dir); err != nil {
		return nil, errors.Join(err, running.Close())
	}
	return &Model{manifest: m, running: running}, nil
}

// copy makes a snapshot of the model, in which the changed stages save themselves anew.
func (m *Model) copy(ctx context.Context, w *store.Workspace, changed []*runtime.Stage) (store.Snapshot, error) {
	kept := m.manifest.Files
	for _, s := range changed {
		kept = kept.Without(s.Name)
	}
	return w.Snapshot("copy", func(to string) error {
		names := slices.Collect(maps.Keys(kept))
		return errors.Join(store.Copy(names, m.manifest.Dir, to), runtime.Save(ctx, changed, to))
	})
}

// ID is a hash of the model's manifest, and so of all its files. Copies of a model have the same.
func (m *Model) ID() string { return m.manifest.ID }

// Types returns the event types that the model knows.
func (m *Model) Types() core.Types {
	if m.words != nil {
		return slices.Clone(m.words.types)
	}
	return slices.Clone(m.manifest.Types)
}

// Plugins names the plugins that the model runs, in the order of its pipeline.
func (m *Model) Plugins() (names []string) {
	for _, c := range m.manifest.Pipeline.Components() {
		names = append(names, c.Plugin)
	}
	return names
}

// Schema returns the roles and attributes that the model knows. It is zero if the model finds only triggers.
func (m *Model) Schema() core.Schema {
	if m.words != nil {
		return m.words.schema
	}
	return m.manifest.Schema
}

// Training tells how the model's training went.
func (m *Model) Training() Result { return *m.manifest.Result }

// Sentences returns the sentences and tokens that the model reads in a document.
func (m *Model) Sentences(d core.Document) []core.Sentence {
	return runtime.Split(m.manifest.Conventions, d, 0)
}

// Tag returns copies of the documents, with predicted triggers in place of their own.
// Their scores are calibrated, if the model's [Result] has a calibration.
func (m *Model) Tag(ctx context.Context, docs ...core.Document) ([]core.Document, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return nil, errClosed
	}
	tagged, err := m.running.Tag(ctx, docs)
	for i, d := range tagged {
		for k := range d.Triggers {
			d.Triggers[k].Score = m.manifest.Result.Calibration.Apply(d.Triggers[k].Score)
		}
		if m.words != nil {
			m.words.apply(&tagged[i])
		}
	}
	return tagged, err
}

// TagArguments returns copies of the documents that keep their triggers, with
// predicted arguments and attributes in place of their own.
func (m *Model) TagArguments(ctx context.Context, docs ...core.Document) ([]core.Document, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return nil, errClosed
	}
	if m.manifest.Schema.IsZero() {
		return nil, errors.New("the model finds no arguments; train one with [arguments], such as the preset events")
	}
	if m.words != nil {
		return nil, errors.New("with a word list, the model cannot keep the triggers that it is given")
	}
	return m.running.TagArguments(ctx, docs)
}

// Gold returns copies of labelled documents, with their types renamed as in training.
func (m *Model) Gold(docs ...core.Document) []core.Document {
	if m.words != nil {
		return docs
	}
	return m.manifest.Pipeline.Types.Apply(docs)
}

// Evaluate tags the documents and scores the result against their [Model.Gold].
func (m *Model) Evaluate(ctx context.Context, gold ...core.Document) (*score.Scores, error) {
	if err := trainer.CheckGold(gold); err != nil {
		return nil, err
	}
	tagged, err := m.Tag(ctx, gold...)
	if err != nil {
		return nil, err
	}
	return score.System(m.Gold(gold...), tagged, m.Schema()), nil
}

// These are the question and the answer of [Model.Explain]. docs/explain.md describes their fields.
type (
	Focus       = explain.Focus
	Explanation = explain.Explanation
	Choice      = explain.Choice
	Margin      = explain.Margin
	Source      = explain.Source
	Feature     = explain.Feature
	Counts      = explain.Counts
	Count       = explain.Count
)

// Explain says why the words in focus get their labels. The words come in the order of the text.
func (m *Model) Explain(ctx context.Context, doc core.Document, focus Focus) ([]Explanation, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return nil, errClosed
	}
	return explain.Document(ctx, m.running, m.manifest.Result.Calibration, doc, focus)
}

// Err returns why one of the model's plugin processes has ended, or nil while all run.
// After that, close the model and load it again.
func (m *Model) Err() error { return m.running.Err() }

// Close ends the model's plugins.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	return m.running.Close()
}
