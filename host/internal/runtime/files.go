package runtime

import (
	"context"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
)

// Each stage keeps its files in a folder of its name.

func fits(s *Stage) bool { return s.Description.Fits }

// Save has each of the stages that has state write it under dir.
func Save(ctx context.Context, stages []*Stage, dir string) error {
	return write(ctx, filter(stages, fits), dir, func(ctx context.Context, s *Stage, own string) error {
		return s.Running.(core.Fitter).Save(ctx, own)
	})
}

// Load reads what [Save] wrote.
func (p *Pipeline) Load(ctx context.Context, dir string) error {
	setting := core.Setting{Types: p.Types, Schema: p.Schema, Device: p.Device, Loading: true}
	return CallAll(ctx, filter(p.Stages, fits), func(ctx context.Context, s *Stage) error {
		return s.Running.(core.Fitter).Load(ctx, setting, filepath.Join(dir, s.Name))
	})
}

// Checkpoint has each learner write its weights and its optimizer's state under dir.
func (p *Pipeline) Checkpoint(ctx context.Context, dir string) error {
	return write(ctx, p.learners(), dir, func(ctx context.Context, s *Stage, own string) error {
		return s.Running.(core.Learner).Checkpoint(ctx, own)
	})
}

// Restore returns a fitted pipeline to a checkpoint.
func (p *Pipeline) Restore(ctx context.Context, dir string) error {
	return CallAll(ctx, p.learners(), func(ctx context.Context, s *Stage) error {
		return s.Running.(core.Learner).Restore(ctx, filepath.Join(dir, s.Name))
	})
}

func write(ctx context.Context, stages []*Stage, dir string, into func(context.Context, *Stage, string) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return CallAll(ctx, stages, func(ctx context.Context, s *Stage) error {
		own := filepath.Join(dir, s.Name)
		if err := os.MkdirAll(own, 0o777); err != nil {
			return err
		}
		return into(ctx, s, own)
	})
}
