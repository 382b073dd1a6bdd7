package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A Model is a loaded model. Many goroutines may use it at once.
type Model struct {
	mu       sync.RWMutex // shared by the calls under way
	id       string
	team     *team
	renaming core.Renaming
	training Result
	closed   bool
}

var errClosed = errors.New("the model is closed")

// Load checks a model's folder against its manifest and starts its plugins. Close
// the model when done with it.
func (h *Host) Load(ctx context.Context, dir string) (*Model, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	return h.load(ctx, dir, m)
}

func (h *Host) load(ctx context.Context, dir string, m *manifest) (_ *Model, err error) {
	roles := slices.Concat(slices.Repeat([]string{"annotator"}, len(m.Pipeline.Annotators)), slices.Repeat([]string{"extractor"}, len(m.Pipeline.Extractors)), []string{"discriminator"})
	for i, c := range m.Pipeline.Components() {
		if c.Description, err = h.Describe(ctx, c.Plugin); err != nil {
			return nil, fmt.Errorf("%s was trained with version %q of %w", dir, c.Version, err)
		}
		if c.Description.Version != c.Version {
			core.Say(ctx, "%s was trained with version %q of plugin %q, but version %q is installed; its answers may differ", dir, c.Version, c.Plugin, c.Description.Version)
		}
		if pipeline.Role(c.Description.Kind) != roles[i] {
			return nil, core.Faultf(filepath.Join(dir, manifestFile), 0, "the %s plugin %q is in the wrong place", c.Description.Kind, c.Plugin)
		}
	}
	t, err := h.start(ctx, m.Pipeline, m.Types)
	if err != nil {
		return nil, err
	}
	t.conventions = m.Conventions
	if dir, err = filepath.Abs(dir); err == nil {
		err = t.load(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return &Model{id: m.id, team: t, renaming: m.Pipeline.Types, training: *cmp.Or(m.Result, &Result{})}, nil
}

// ID is a hash of the model's manifest, and so of all its files. Copies of a model have the same.
func (m *Model) ID() string { return m.id }

// Types returns the event types that the model knows.
func (m *Model) Types() core.Types { return slices.Clone(m.team.types) }

// Training tells how the model's training went.
func (m *Model) Training() Result { return m.training }

// Tag returns copies of the documents, with predicted triggers in place of their own.
// Their scores are calibrated, if the model's [Result] has a calibration.
func (m *Model) Tag(ctx context.Context, docs ...core.Document) ([]core.Document, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return nil, errClosed
	}
	tagged, err := m.team.tag(ctx, docs)
	for _, d := range tagged {
		for i := range d.Triggers {
			d.Triggers[i].Score = m.training.Calibration.Apply(d.Triggers[i].Score)
		}
	}
	return tagged, err
}

// Gold returns copies of labelled documents, with their types renamed as in training.
func (m *Model) Gold(docs ...core.Document) []core.Document { return m.renaming.Apply(docs) }

// Evaluate tags the documents and scores the result against their [Model.Gold].
func (m *Model) Evaluate(ctx context.Context, gold ...core.Document) (*score.Scores, error) {
	tagged, err := m.Tag(ctx, gold...)
	if err != nil {
		return nil, err
	}
	return score.Documents(m.Gold(gold...), tagged), nil
}

// Err returns why one of the model's plugin processes has ended, or nil while all run.
// After that, close the model and load it again.
func (m *Model) Err() error {
	for _, member := range m.team.members {
		if process, ok := member.running.(*wire.Process); ok {
			if err := process.Err(); err != nil {
				return member.blame(err)
			}
		}
	}
	return nil
}

// Close ends the model's plugins.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	return m.team.close()
}
