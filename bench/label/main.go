// Command label measures the loop of evoke label, with gold labels answering for the person. It prints
// a CSV row for each model, with its classification F1 on text that the loop never sees.
//
//	go run ./bench/label CORPORA m2e2
//
// The word lists beside it are model-written, from the names of the types.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/label"
	"github.com/evoke-nlp/evoke/models"
	"github.com/evoke-nlp/evoke/plugins"
)

//go:embed *.csv
var lists embed.FS

var (
	onDev     = flag.Bool("dev", false, "score on dev, and not on test")
	seeds     = flag.Uint64("seeds", 3, "the number of seeds")
	sentences = flag.Int("sentences", 200, "how many the loop labels")
	random    = flag.Int("random", 600, "how many random sentences the baseline gets; 0 for no baseline")
	from      = flag.String("from", "general", "the model whose encoder the loop starts from")
	changes   = flag.String("set", "", "changes to the loop's pipeline, parted by spaces")
)

// A trial is one corpus, with a folder to work in.
type trial struct {
	host        *host.Host
	name        string
	pool, score []core.Document
	work, list  string
}

func main() {
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: go run ./bench/label [flags] CORPORA m2e2|mlee")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, corpora, name string) (err error) {
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets(), Ready: models.Ready()}
	t := trial{name: name, host: h}
	if t.pool, t.score, err = read(ctx, corpora, name, *onDev); err != nil {
		return err
	}
	if t.work, err = os.MkdirTemp("", "evoke-label-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.work)) }()
	list, _ := lists.ReadFile(name + ".csv") // each corpus has one
	t.list = filepath.Join(t.work, "words.csv")
	if err := os.WriteFile(t.list, list, 0o666); err != nil {
		return err
	}
	fmt.Println("corpus,system,seed,sentences,precision,recall,f1")
	err = t.trainAndReport(ctx, "list", host.Job{}, "words", "training.word_list="+t.list)
	for seed := uint64(1); seed <= *seeds && err == nil; seed++ {
		err = errors.Join(t.loop(ctx, seed), t.baseline(ctx, seed))
	}
	return err
}

// loop labels as a person would who waits for each model.
func (t *trial) loop(ctx context.Context, seed uint64) (err error) {
	options := label.Options{
		Texts: t.pool, Words: t.list, Out: filepath.Join(t.work, fmt.Sprint("loop-", seed)), From: *from, Seed: seed,
	}
	overrides := slices.Concat(label.Settings, strings.Fields(*changes))
	if options.Pipeline, err = t.host.Pipeline(ctx, "s2jdn", overrides...); err != nil {
		return err
	}
	session, err := label.Open(ctx, t.host, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for labelled := 1; labelled <= *sentences; labelled++ {
		if err := answer(session, t.pool); err != nil {
			return err
		}
		if !session.IsDue() && labelled < *sentences {
			continue
		}
		if err := session.Train(ctx); err != nil {
			return err
		}
		if err := t.report(ctx, "loop", seed, labelled, filepath.Join(options.Out, label.ModelFolder)); err != nil {
			return err
		}
	}
	return nil
}

// baseline trains the default pipeline on random sentences, with no list.
func (t *trial) baseline(ctx context.Context, seed uint64) error {
	if *random == 0 {
		return nil
	}
	all := sentencesOf(t.pool)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	job := host.Job{Train: all[:min(*random, len(all))], Seed: seed}
	return t.trainAndReport(ctx, "random", job, "s2jdn", "dmbert.context=false", "training.dev_share=0")
}

func (t *trial) trainAndReport(
	ctx context.Context, system string, job host.Job, preset string, set ...string,
) (err error) {
	if job.Pipeline, err = t.host.Pipeline(ctx, preset, set...); err != nil {
		return err
	}
	job.Out, job.Overwrite, job.NoCheckpoints = filepath.Join(t.work, system), true, true
	if _, err := t.host.Train(ctx, job); err != nil {
		return err
	}
	return t.report(ctx, system, job.Seed, len(job.Train), job.Out)
}

func (t *trial) report(ctx context.Context, system string, seed uint64, labelled int, dir string) error {
	model, err := t.host.Load(ctx, dir)
	if err != nil {
		return err
	}
	scores, err := model.Evaluate(ctx, t.score...)
	if err == nil {
		c := scores.Classification
		fmt.Printf("%s,%s,%d,%d,%.1f,%.1f,%.1f\n",
			t.name, system, seed, labelled, 100*c.Precision(), 100*c.Recall(), 100*c.F1())
	}
	return errors.Join(err, model.Close())
}
