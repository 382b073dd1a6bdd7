package experiment

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// Missing returns the runs of a plan that have not finished.
func (s Store) Missing(plan *Plan) []*Run { return slices.DeleteFunc(slices.Clone(plan.Runs), s.Done) }

// Prepare finds or installs what the runs need, so that a wrong name shows before any of them starts.
func Prepare(ctx context.Context, h *host.Host, runs []*Run) error {
	seen := map[string]bool{}
	for _, run := range runs {
		if components := digest(run.Spec.Pipeline.Components()); !seen[components] {
			seen[components] = true
			if err := h.Prepare(ctx, run.pipeline); err != nil {
				return fmt.Errorf("%s: %w", run.Label, err)
			}
		}
	}
	return nil
}

// Complete calls make for each missing run, so many at a time. Those that another process
// is making are left until last. A run that fails does not stop the others: the error
// joins all the failures.
func (s Store) Complete(ctx context.Context, plan *Plan, jobs int, make func(context.Context, *Run) error) error {
	var mu sync.Mutex
	var failures []error
	runs := s.Missing(plan)
	for _, patient := range []bool{false, true} {
		var later []*Run
		var group errgroup.Group
		group.SetLimit(jobs)
		for _, run := range runs {
			group.Go(func() (err error) {
				skip := !patient && s.busy(run)
				if !skip && ctx.Err() == nil && !s.Done(run) {
					err = make(ctx, run)
				}
				mu.Lock()
				defer mu.Unlock()
				if skip {
					later = append(later, run)
				} else if err != nil {
					failures = append(failures, fmt.Errorf("run %d (%s) failed: %w", run.Number, run.Label, err))
				}
				return nil
			})
		}
		_ = group.Wait() // none returns an error
		runs = later
	}
	if ctx.Err() != nil {
		return errors.Join(ctx.Err(), errors.New("the finished runs are kept: repeat the same command to go on"))
	}
	return errors.Join(failures...)
}

// Isolate runs the command that makes a run, with its share of the cores if there are
// several jobs. What the command prints is passed to [core.Say]. In a process of its own
// a run's memory can be measured, and its crash takes no other run with it.
func Isolate(ctx context.Context, command []string, jobs int) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), fmt.Sprintf("GOMAXPROCS=%d", max(1, runtime.GOMAXPROCS(0)/jobs)))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // it then writes a checkpoint
	cmd.SysProcAttr = dependent()
	runtime.LockOSThread() // since it depends on this very thread
	defer runtime.UnlockOSThread()
	output, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		core.Say(ctx, "%s", lines.Text())
	}
	_, err = io.Copy(io.Discard, output) // after a line that was too long
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return fmt.Errorf("%w; its messages are above", err)
	}
	return nil
}
