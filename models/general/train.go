package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

//go:embed general.toml
var pipelineText string

// A recipe trains the model in stages. Each leaves a model in the work folder, and is not run again.
type recipe struct {
	corpora
	host *host.Host
	work string
}

// run returns the folder of the finished model.
func (r *recipe) run(ctx context.Context) (string, error) {
	ofEvents, err := r.trainOnPropBank(ctx)
	if err != nil {
		return "", err
	}
	ofTypes, err := r.trainOnGENEVA(ctx)
	if err != nil {
		return "", err
	}
	train, dev, err := r.join(ctx, ofEvents, ofTypes)
	if err != nil {
		return "", err
	}
	p, err := r.pipeline(ctx)
	if err != nil {
		return "", err
	}
	job := host.Job{Pipeline: p, Train: train, Dev: dev, From: ofEvents}
	job.Conventions = segment.Learn(r.propBank.train) // GENEVA's would cut up "U.S."
	joined, err := r.train(ctx, "joined", job)
	if err != nil {
		return "", err
	}
	q := host.Quantization{Model: joined, Out: filepath.Join(r.work, "general"), Precision: "int8", Dev: dev}
	q.Overwrite = true
	_, _, err = r.host.Quantize(ctx, q)
	return q.Out, err
}

func (r *recipe) pipeline(ctx context.Context, changes ...string) (*pipeline.Pipeline, error) {
	source := pipeline.Source{Name: "general.toml", Text: pipelineText}
	return pipeline.Parse(source, pipeline.Arguments(changes), r.host.Catalogue(ctx))
}

func (r *recipe) trainOnPropBank(ctx context.Context) (string, error) {
	p, err := r.pipeline(ctx, "training.epochs=5")
	if err != nil {
		return "", err
	}
	return r.train(ctx, "events", host.Job{Pipeline: p, Train: r.predicates.train, Dev: r.predicates.dev})
}

func (r *recipe) trainOnGENEVA(ctx context.Context) (string, error) {
	p, err := r.host.Pipeline(ctx, "s2jdn")
	if err != nil {
		return "", err
	}
	return r.train(ctx, "types", host.Job{Pipeline: p, Train: r.geneva.train, Dev: r.geneva.dev})
}

// join returns both corpora, each with what the other's model adds to it. The dev set is PropBank's.
func (r *recipe) join(ctx context.Context, ofEvents, ofTypes string) (train, dev []core.Document, err error) {
	events, err := r.host.Load(ctx, ofEvents)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, events.Close()) }()
	types, err := r.host.Load(ctx, ofTypes)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, types.Close()) }()
	geneva, genevaErr := withEvents(ctx, events, r.geneva.train, r.propBank.train)
	propBank, trainErr := withTypes(ctx, types, r.propBank.train)
	dev, devErr := withTypes(ctx, types, r.propBank.dev)
	return slices.Concat(propBank, geneva), dev, errors.Join(genevaErr, trainErr, devErr)
}

func (r *recipe) train(ctx context.Context, name string, job host.Job) (string, error) {
	job.Out = filepath.Join(r.work, name)
	if _, missing := os.Stat(job.Out); missing == nil {
		return job.Out, nil
	}
	job.Seed = 1
	job.OnEpoch = func(e host.Epoch) {
		log.Printf("%s, epoch %d: %.0f s; dev F1 %s identification, %s classification, %s whole events", name,
			e.Number, e.Seconds, percent(e.Identification.F1()), percent(e.Classification.F1()), percent(e.Events.F1()))
	}
	_, err := r.host.Train(ctx, job)
	return job.Out, err
}

func percent(rate float64) string { return fmt.Sprintf("%.1f", 100*rate) }
