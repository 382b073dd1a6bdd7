package distill

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/plugins"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var testHost = &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}

func jobOf(t *testing.T, train, dev []core.Document, preset string, overrides ...string) host.Job {
	p, err := testHost.Pipeline(t.Context(), preset, overrides...)
	check(t, err)
	return host.Job{Pipeline: p, Train: train, Dev: dev, Out: filepath.Join(t.TempDir(), "model"), Seed: 1}
}

func trained(t *testing.T, job host.Job) string {
	_, err := testHost.Train(t.Context(), job)
	check(t, err)
	return job.Out
}

// fell returns copies of a sentence in which "fell" has a type, or none.
func fell(times int, eventType string) []core.Document {
	d := core.Document{Text: "He fell there."}
	if eventType != "" {
		d.Triggers = []core.Trigger{{Start: 3, End: 7, Text: "fell", Type: eventType}}
	}
	return slices.Repeat([]core.Document{d}, times)
}

func TestAStudentLearnsFromTextThatOnlyItsTeacherHadLabelsFor(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	few, rest := host.HoldOut(splits.Train, 0.85)
	renames := []string{"types.Die=Harm", "types.Injure=Harm", "types.Harm=Never"}
	teacher := trained(t, jobOf(t, splits.Train, splits.Dev, "crf", renames...))
	for _, discriminator := range []string{"crf", "joint"} {
		overrides := append(renames, "discriminator.plugin="+discriminator)
		alone, err := testHost.Train(t.Context(), jobOf(t, few, splits.Dev, "crf", overrides...))
		check(t, err)
		job := Job{Job: jobOf(t, few, splits.Dev, "crf", overrides...), Teachers: []string{teacher}}
		job.Raw = slices.Concat(rest, splits.Dev)
		measures, err := Run(t.Context(), testHost, job)
		check(t, err)
		ofTeacher, ofStudent := measures[0].Dev.Classification.F1(), measures[1].Dev.Classification.F1()
		if ofAlone := alone.Dev.Classification.F1(); ofStudent < ofAlone+0.1 || ofStudent < ofTeacher-0.1 {
			t.Errorf("%s scores %.2f alone, and %.2f from a teacher of %.2f",
				discriminator, ofAlone, ofStudent, ofTeacher)
		}
	}
}

func TestSoftLabelsAreTheMeanOfTheTeachersProbabilities(t *testing.T) {
	gold := slices.Concat(fell(1, "Die"), fell(1, "Move"))
	labels := newSoftLabels([]core.Document{{Text: "He fell there."}}, gold, nil)
	teach := func(preset string, train ...[]core.Document) {
		teacher, err := testHost.Load(t.Context(), trained(t, jobOf(t, slices.Concat(train...), nil, preset)))
		check(t, err)
		check(t, labels.add(t.Context(), teacher))
		check(t, teacher.Close())
	}
	teach("crf", fell(300, "Die"), fell(100, "Move"))
	teach("memorize", fell(1, "Die"))
	soft := labels.documents(true)[0].Triggers
	if len(soft) != 2 || math.Abs(soft[0].Score-0.875) > 0.01 || math.Abs(soft[1].Score-0.125) > 0.01 {
		t.Errorf("got %+v", soft)
	}
	if hard := labels.documents(false)[0].Triggers; len(hard) != 1 || hard[0].Type != "Die" {
		t.Errorf("got %+v", hard)
	}
}

func TestWhatCannotTeachIsRefused(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	teacher := trained(t, jobOf(t, fell(1, "Fall"), nil, "memorize"))
	for want, change := range map[string]func(*Job){
		`it has the type "Fall"`:  func(*Job) {},
		"a dev set is needed":     func(j *Job) { j.Dev = nil },
		"no document that is not": func(j *Job) { j.Raw = splits.Dev },
	} {
		job := Job{Job: jobOf(t, splits.Train, splits.Dev, "crf"), Teachers: []string{teacher}}
		change(&job)
		if _, err := Run(t.Context(), testHost, job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestPerturbedCopiesKeepTheirTokensAndChangeSome(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	words, changed := 0, 0
	for i, d := range perturbed(splits.Train, 1) {
		check(t, d.Check())
		original := segment.Sentences(splits.Train[i%len(splits.Train)])
		for k, s := range segment.Sentences(d) {
			for n, token := range s.Tokens {
				words++
				if token.Text != original[k].Tokens[n].Text {
					changed++
				}
			}
		}
	}
	if changed < words/20 || changed > words/4 {
		t.Errorf("%d of %d words are changed", changed, words)
	}
}

func TestATeacherGivesTheRawTextArguments(t *testing.T) {
	docs, err := corpus.Read(t.Context(), corpus.Options{}, tiny.Path("events.jsonl"))
	check(t, err)
	small := []string{"dmbert.model=" + tiny.Path("bert"), "roles.hidden=32", "types.Die=Death"}
	teacher := trained(t, jobOf(t, docs, nil, "events", append(small, "training.dev_share=0")...))

	const text = "Troops attacked the town in Oslo. No one died in Lima."
	labels := newSoftLabels([]core.Document{{Text: text}}, docs, core.Renaming{"Die": "Death"})
	raw := []core.Document{{Text: text, Triggers: []core.Trigger{{Start: 41, End: 45, Type: "Die", Score: 0.9}}}}
	raw, err = labels.withArguments(t.Context(), testHost, teacher, raw)
	check(t, err)
	died := raw[0].Triggers[0]
	if died.Type != "Die" || died.Score != 0.9 || len(died.Arguments) != 1 || died.Arguments[0].Text != "Lima" {
		t.Errorf("got %+v", died)
	}
}
