package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

// marked makes a document from a text whose triggers are written as [words|Type], or [words|Type,Other].
func marked(text string) core.Document {
	var d core.Document
	for {
		before, rest, found := strings.Cut(text, "[")
		d.Text += before
		if !found {
			return d
		}
		var inside string
		inside, text, _ = strings.Cut(rest, "]")
		words, types, _ := strings.Cut(inside, "|")
		for name := range strings.SplitSeq(types, ",") {
			trigger := core.Trigger{Start: len(d.Text), End: len(d.Text) + len(words), Text: words, Type: name}
			d.Triggers = append(d.Triggers, trigger)
		}
		d.Text += words
	}
}

// found returns the triggers that a model finds in a text, as words|Type.
func found(t *testing.T, m *Model, text string) string {
	t.Helper()
	var triggers []string
	for _, trigger := range must(m.Tag(t.Context(), core.Document{Text: text}))(t)[0].Triggers {
		triggers = append(triggers, trigger.Text+"|"+trigger.Type)
	}
	return strings.Join(triggers, " ")
}

// modelFrom trains a pipeline on the documents, with no dev set.
func modelFrom(t *testing.T, pipelineText string, train []core.Document, overrides ...string) *Model {
	t.Helper()
	job := newsJob(t, must(pipelineOf(t, pipelineText, append(overrides, "training.dev_share=0")...))(t))
	job.Train = train
	job.Dev = nil
	must(inProcess().Train(t.Context(), job))(t)
	return load(t, inProcess(), job.Out)
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

const lexicalUnder = "extractor = [{plugin = 'lexical'}]\ndiscriminator = {plugin = %q}"

func TestATriggerThatIsNotLearntFromIsNotLearntAsNoEvent(t *testing.T) {
	train := slices.Concat(
		slices.Repeat([]core.Document{marked("They were [reattacked|Attack] today."), marked("It is calm today.")}, 20),
		slices.Repeat([]core.Document{marked("They were re[attacked|Attack] today.")}, 100),
	)
	pipelines := []string{
		"extractor = [{plugin = 'statistics', features = 'direct'}]\ndiscriminator = {plugin = 'crf'}",
	}
	for _, discriminator := range []string{"memorize", "crf", "svm", "joint", "spans"} {
		pipelines = append(pipelines, fmt.Sprintf(lexicalUnder, discriminator))
	}
	for _, text := range pipelines {
		if got := found(t, modelFrom(t, text, train), "They were reattacked today."); got != "reattacked|Attack" {
			t.Errorf("%s\nfinds %q", text, got)
		}
	}
}

func TestSpansFindsSeveralTypesOnASpanAndSpansWithinOthers(t *testing.T) {
	both := marked("The bank [bought|Buy,Invest] shares and [took over|Buy] a firm.")
	both.Triggers = append(both.Triggers, core.Trigger{Start: 27, End: 31, Type: "Move"})
	train := slices.Repeat([]core.Document{both, marked("The bank is over there.")}, 40)
	got := found(t, modelFrom(t, fmt.Sprintf(lexicalUnder, "spans"), train), both.Text)
	if got != "bought|Buy bought|Invest took|Move took over|Buy" {
		t.Errorf("got %q", got)
	}
}

func TestSoftLabelsAreLearntAsProbabilities(t *testing.T) {
	doubtful := marked("He [fell|Die] there.")
	doubtful.Triggers[0].Score = 0.7
	train := slices.Repeat([]core.Document{doubtful}, 160)
	for _, discriminator := range []string{"joint", "spans"} {
		for soft, want := range map[bool]float64{true: 0.7, false: 1} {
			text := fmt.Sprintf(lexicalUnder, discriminator)
			m := modelFrom(t, text, train, fmt.Sprint("training.soft_labels=", soft))
			got := must(m.Tag(t.Context(), doubtful))(t)[0].Triggers
			if len(got) != 1 || got[0].Score < want-0.03 || got[0].Score > want+0.03 {
				t.Errorf("%s with soft_labels = %v gives %+v", discriminator, soft, got)
			}
		}
	}
}

func TestAPhraseInAWordListCountsOnlyAsAWhole(t *testing.T) {
	const rows = "word,type,count\npassed away,Die,1000000\nperished,Die,\n"
	list := "training.word_list=" + writeFile(t, "list.csv", rows)
	news := newsJob(t, nil).Train
	for _, train := range [][]core.Document{news, nil} {
		m := modelFrom(t, "discriminator = {plugin = 'memorize'}", train, list)
		got := found(t, m, "The bill passed. They walked away. He passed away. She perished.")
		if got != "passed away|Die perished|Die" {
			t.Errorf("with %d training documents it finds %q", len(train), got)
		}
	}
	const prior = "extractor = [{plugin = 'statistics', features = 'prior'}]\ndiscriminator = {plugin = 'joint'}"
	m := modelFrom(t, prior, []core.Document{marked("The bill passed, and he [died|Die] far away.")}, list)
	if got := found(t, m, "The bill passed. They walked away."); got != "" {
		t.Errorf("the statistics find %q", got)
	}
	if got := found(t, m, "He passed away."); !strings.HasPrefix(got, "passed") || !strings.HasSuffix(got, "away|Die") {
		t.Errorf("the statistics find %q", got)
	}
	job := newsJob(t, must(inProcess().Pipeline(t.Context(), "crf", list))(t))
	job.Train = nil
	_, err := inProcess().Train(t.Context(), job)
	wantError(t, err, "cannot learn from a word list alone")
}

func TestBadDocumentsAreRefused(t *testing.T) {
	h := inProcess()
	good := trained(t, h, "discriminator.plugin=memorize")
	for want, doc := range map[string]core.Document{
		`"a" is unlabelled`:          {ID: "a", Text: "He died.", Unlabelled: true},
		"a trigger runs from 3 to 9": {Text: "He died.", Triggers: []core.Trigger{{Start: 3, End: 9, Type: "Die"}}},
		"a word runs from 3 to 9":    {Text: "He died.", Words: [][]core.Span{{{Start: 3, End: 9}}}},
	} {
		job := tinyJob(t, h)
		job.Train = append(job.Train, doc)
		_, err := h.Train(t.Context(), job)
		wantError(t, err, want)
		_, err = load(t, h, good.Out).Evaluate(t.Context(), doc)
		wantError(t, err, want)
		_, err = h.Update(t.Context(), Update{Model: good.Out, Out: job.Out, Documents: []core.Document{doc}})
		wantError(t, err, want)
	}
}

func TestADevSetThatIsMostlyLearntFromIsRefused(t *testing.T) {
	h := inProcess()
	model := trained(t, h, "discriminator.plugin=memorize").Out
	job := tinyJob(t, h, "discriminator.plugin=memorize")
	dev := job.Dev
	job.Dev = job.Train[:10]
	_, err := h.Train(t.Context(), job)
	wantError(t, err, "most of dev is also in train")
	_, err = h.Update(t.Context(), Update{Model: model, Out: job.Out, Documents: dev, Dev: dev[:5]})
	wantError(t, err, "most of dev is also in the new text")

	job.Dev = append(dev, job.Train[0])
	ctx, said := listen(t)
	result := must(h.Train(ctx, job))(t)
	if result.Overlap.Documents.Shared != 1 || !strings.Contains(said(), "dev shares") {
		t.Errorf("got %+v; said: %s", result.Overlap, said())
	}
}

func TestNearDuplicatesAreHeldOutTogether(t *testing.T) {
	docs := newsJob(t, nil).Train
	for _, d := range slices.Clone(docs) {
		d.Text += " (Reprinted.)"
		docs = append(docs, d)
	}
	train, dev := HoldOut(docs, 0.2)
	for _, held := range dev {
		if slices.ContainsFunc(train, func(d core.Document) bool { return d.ID == held.ID }) {
			t.Errorf("%s is on both sides", held.ID)
		}
	}
	if len(dev) < len(docs)/6 {
		t.Errorf("only %d of %d are held out", len(dev), len(docs))
	}
}

func TestAModelThatHasLearntNothingSaysSo(t *testing.T) {
	for overrides, want := range map[string]bool{"crf.l1=1e6": true, "crf.l1=0.1": false} {
		job := newsJob(t, must(inProcess().Pipeline(t.Context(), "crf", overrides))(t))
		job.Dev = nil
		ctx, said := listen(t)
		must(inProcess().Train(ctx, job))(t)
		if strings.Contains(said(), "has learnt nothing") != want {
			t.Errorf("with %s it said: %s", overrides, said())
		}
	}
}
