// Package distill trains a small student on gold labels, and on the soft labels that larger
// models give to unlabelled text.
package distill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// A Job is a student to train. Its Pipeline is the student's, and its Train and Dev are gold.
type Job struct {
	host.Job
	// Teachers holds the folders of one or more models. Their soft labels are averaged.
	Teachers []string
	// Raw is the text that they label. If it is nil, perturbed copies of Train stand in.
	Raw []core.Document
}

// A Measure is a model's scores on the dev set, and its speed in tagging that.
type Measure struct {
	Model          string
	Dev            *score.Scores
	WordsPerSecond float64
}

// Run trains the student. It returns a measure of each teacher, and then of the student.
func Run(ctx context.Context, h *host.Host, job Job) ([]Measure, error) {
	if len(job.Teachers) == 0 {
		return nil, errors.New("there is no teacher")
	}
	if job.Dev == nil {
		return nil, errors.New("a dev set is needed, which the teachers were not trained on; give it with --dev")
	}
	raw, err := job.textToLabel(ctx)
	if err != nil {
		return nil, err
	}
	labels := newSoftLabels(raw, job.Train, job.Pipeline.Types)
	var measures []Measure
	for _, teacher := range job.Teachers {
		m, err := measure(ctx, h, teacher, job.Dev, func(model *host.Model) error {
			core.Say(ctx, "%s labels %d document(s)", teacher, len(raw))
			if !model.Schema().IsZero() && job.Pipeline.Arguments == nil {
				core.Say(ctx, "the student will find only triggers; for arguments, add --set arguments.plugin=roles")
			}
			return labels.add(ctx, model)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", teacher, err)
		}
		measures = append(measures, m)
	}

	labelled := labels.documents(job.Pipeline.Learns())
	if job.Pipeline.Arguments != nil {
		if labelled, err = labels.withArguments(ctx, h, job.Teachers[0], labelled); err != nil {
			return nil, fmt.Errorf("%s: %w", job.Teachers[0], err)
		}
	}

	student := job.Job
	student.Pipeline = job.Pipeline.Clone()
	student.Pipeline.Training.SoftLabels = job.Pipeline.Learns()
	student.Train = slices.Concat(certain(job.Train), labelled)
	if _, err := h.Train(ctx, student); err != nil {
		return nil, err
	}
	m, err := measure(ctx, h, job.Out, job.Dev, func(*host.Model) error { return nil })
	return append(measures, m), err
}

func (job Job) textToLabel(ctx context.Context) ([]core.Document, error) {
	if job.Raw == nil {
		core.Say(ctx, "no raw text: using perturbed copies of the training text, which teach less")
		return perturbed(job.Train, job.Seed), nil
	}
	raw := overlap.Without(job.Raw, slices.Concat(job.Train, job.Dev))
	if len(raw) == 0 {
		return nil, errors.New("the raw text has no document that is not in the training or the dev set; " +
			"give other text, or none")
	}
	if left := len(job.Raw) - len(raw); left > 0 {
		core.Say(ctx, "leaving out %d raw document(s) that are in the training or the dev set", left)
	}
	return raw, nil
}

// certain returns gold documents without any scores, which would be taken for probabilities.
func certain(docs []core.Document) []core.Document {
	docs = slices.Clone(docs)
	for i := range docs {
		docs[i].Triggers = slices.Clone(docs[i].Triggers)
		for k := range docs[i].Triggers {
			docs[i].Triggers[k].Score = 0
		}
	}
	return docs
}

// measure loads a model, calls use, and then scores and times it.
func measure(
	ctx context.Context, h *host.Host, dir string, dev []core.Document, use func(*host.Model) error,
) (m Measure, err error) {
	model, err := h.Load(ctx, dir)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if err := use(model); err != nil {
		return m, err
	}
	m.Model = dir
	if m.Dev, err = model.Evaluate(ctx, dev...); err != nil {
		return m, err
	}
	words := 0
	for _, d := range dev {
		words += len(slices.Concat(segment.Words(d)...))
	}
	began := time.Now() // now that it is warm
	_, err = model.Tag(ctx, dev...)
	m.WordsPerSecond = float64(words) / time.Since(began).Seconds()
	return m, err
}
