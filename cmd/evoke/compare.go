package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke"
	"github.com/evoke-nlp/evoke/host/analysis"
	"github.com/evoke-nlp/evoke/host/experiment"
	"github.com/evoke-nlp/evoke/host/report"
)

// A comparison is one use of the compare command.
type comparison struct {
	*app
	runner           experiment.Runner
	path, only       string
	overrides        []string
	jobs             int
	list, reportOnly bool
	noSentences      bool
}

func (a *app) compare() *cobra.Command {
	c := &comparison{app: a, runner: experiment.Runner{Host: &a.host}}
	cmd := &cobra.Command{
		Use:   "compare EXPERIMENT.toml --out DIR",
		Short: "Compare pipelines over corpora and seeds, and say which gains are real",
		Long: `Compare pipelines over corpora and seeds, and say which gains are real. DIR gets
report.html, the tables, and a record of each run. Run it again, and only the runs that are
missing or changed are made.`,
		Example: `  evoke compare examples/quick.toml --out results
  evoke compare big.toml --out results --run "$SLURM_ARRAY_TASK_ID"`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case c.runner.Store.Dir == "":
				return misused(cmd, errors.New("--out is needed"))
			case c.jobs < 1:
				return misused(cmd, errors.New("--jobs is at least 1"))
			case cmd.Flags().Changed("run") && c.only == "":
				return misused(cmd, errors.New("--run needs a run's number"))
			}
			c.path = args[0]
			return c.execute(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.runner.Store.Dir, "out", "", "the `DIR` for the runs and the reports")
	flags.StringArrayVar(&c.overrides, "set", nil,
		"change each pipeline that has such a component, with `NAME.KEY=VALUE`")
	flags.BoolVar(&c.list, "list", false, "check the experiment and list its runs, but make none")
	flags.StringVar(&c.only, "run", "", "make only run `N` of that list, and no report")
	flags.BoolVar(&c.reportOnly, "report", false, "report the runs that have finished, and make no more")
	flags.IntVar(&c.jobs, "jobs", 1, "make `N` runs at a time, each with its share of the cores")
	flags.BoolVar(&c.runner.KeepModels, "keep-models", false, "keep the model of each new run, under DIR/models")
	flags.BoolVar(&c.noSentences, "no-sentences", false,
		"leave the corpus's text out of report.html, as its licence may demand")
	a.deviceFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("list", "run", "report")
	return cmd
}

func (c *comparison) loader() experiment.Loader {
	return experiment.Loader{Host: &c.host, Overrides: c.overrides, Code: evoke.Code}
}

func (c *comparison) execute(ctx context.Context) error {
	if c.only != "" {
		return c.makeOne(ctx)
	}
	store := c.runner.Store
	plan, err := c.loader().Load(ctx, c.path)
	if err := errors.Join(err, store.Check()); err != nil {
		return err
	}
	c.announce(plan)
	if c.list {
		t := &table{textColumns: 4}
		t.add("run", "key", "state", "what")
		for _, run := range plan.Runs {
			state := "to make"
			if store.Done(run) {
				state = "finished"
			}
			t.add(run.Number, run.Key, state, run.Label)
		}
		stdout.print(t)
		return nil
	}
	if !c.reportOnly {
		if err := experiment.Prepare(ctx, &c.host, store.Missing(plan)); err != nil {
			return err
		}
	}
	if err := store.Create(); err != nil {
		return err
	}
	if !c.reportOnly {
		err = c.makeAll(ctx, plan)
	}
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(c.report(plan), err)
}

// announce says what there is to do, and what a reader of the scores will have to know.
func (c *comparison) announce(plan *experiment.Plan) {
	say := func(format string, args ...any) { c.console.say(fmt.Sprintf(format, args...)) }
	missing := c.runner.Store.Missing(plan)
	say("%d run(s): %d finished, %d to make", len(plan.Runs), len(plan.Runs)-len(missing), len(missing))
	if c.reportOnly {
		return
	}
	if n := len(c.runner.Store.Earlier(missing)); n > 0 {
		say("%d of those were made before, by another version of Evoke or of a plugin; "+
			"the old records are kept, and --report shows them until they are made again", n)
	}
	for _, d := range plan.Datasets {
		for _, o := range d.Overlaps {
			say("%s: %s", d.Name(), o)
		}
		for _, e := range d.Entries {
			for _, o := range e.Overlaps {
				say("%s, for %s: %s", d.Name(), e.Name, o)
			}
		}
	}
}

func (c *comparison) makeAll(ctx context.Context, plan *experiment.Plan) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	store := c.runner.Store
	command := []string{
		self, "compare", "--out=" + store.Dir, "--device=" + c.host.Device,
		fmt.Sprint("--keep-models=", c.runner.KeepModels), fmt.Sprint("--one-process=", c.host.Command == nil),
	}
	for _, override := range c.overrides {
		command = append(command, "--set="+override)
	}
	defer c.console.endBar()
	var done atomic.Int64
	show := func(more int) {
		n := int(done.Add(int64(more)))
		c.console.progress(fmt.Sprintf("%d of %d runs", n, len(plan.Runs)), n, len(plan.Runs))
	}
	show(len(plan.Runs) - len(store.Missing(plan)))
	return store.Complete(ctx, plan, c.jobs, func(ctx context.Context, run *experiment.Run) error {
		defer show(1)
		own := []string{"--run=" + run.Reference(), "--", c.path}
		return experiment.Isolate(ctx, slices.Concat(command, own), c.jobs)
	})
}

func (c *comparison) makeOne(ctx context.Context) error {
	run, err := c.loader().LoadRun(ctx, c.path, c.only)
	if err != nil {
		return err
	}
	c.console.say(fmt.Sprintf("run %d: %s", run.Number, run.Label))
	if c.runner.Store.Done(run) {
		c.console.say(fmt.Sprintf("run %d has finished before", run.Number))
	}
	c.runner.OnStep, c.runner.OnEpoch = c.showTraining(fmt.Sprintf("run %d, ", run.Number))
	if err := c.runner.Make(ctx, run); err != nil {
		return fmt.Errorf("run %d: %w", run.Number, err)
	}
	return nil
}

func (c *comparison) report(plan *experiment.Plan) error {
	store := c.runner.Store
	analyse := analysis.AnalyseCurrent
	if c.reportOnly {
		analyse = analysis.Analyse
	}
	results, err := analyse(plan, store)
	if err != nil {
		return err
	}
	for _, d := range results.Datasets {
		if c.noSentences {
			d.Disagreements = nil
		}
	}
	if err := report.Write(store, results); err != nil { // first, in case nothing reads all the output
		return err
	}
	for _, d := range results.Datasets {
		stdout.printf("\n%s\n%s\n", inline(d.Name), report.About(d))
		tables := append([]*report.Table{report.Scores(d)}, report.Events(d)...)
		for _, t := range append(tables, report.Costs(d)) {
			if len(tables) > 1 {
				stdout.printf("\n%s", t.Title)
			}
			shown := &table{textColumns: t.Text}
			for _, row := range t.Rows {
				shown.addRow(row)
			}
			stdout.print("\n", shown)
		}
		stdout.println()
		for _, each := range d.Compared(analysis.F1) {
			verdict, evidence := report.Sentence(each)
			stdout.printf("%s\n  %s\n", inline(verdict), inline(evidence))
		}
	}
	for _, warning := range report.Warnings(results) {
		stdout.printf("\n%s\n", inline(warning))
	}
	page := filepath.Join(store.Dir, report.Page)
	c.console.say("\nwrote " + page + ", and beside it the tables as CSV, JSON, Markdown and LaTeX")
	return nil
}
