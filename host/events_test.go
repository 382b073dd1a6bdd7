package host

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

func eventCorpus(t *testing.T) []core.Document {
	return must(corpus.Read(t.Context(), corpus.Options{}, tiny.Path("events.jsonl")))(t)
}

// spellEvents returns a document's events, as "died negated Place=Lima".
func spellEvents(d core.Document) string {
	var events []string
	for _, trigger := range d.Triggers {
		parts := []string{trigger.Text}
		for name := range trigger.Attributes.Held() {
			parts = append(parts, name)
		}
		for _, a := range trigger.Arguments {
			parts = append(parts, a.Role+"="+a.Text)
		}
		events = append(events, strings.Join(parts, " "))
	}
	return strings.Join(events, "; ")
}

func TestThePresetEventsFindsWholeEvents(t *testing.T) {
	h := withProcesses(t)
	job := presetJob(t, h, "events", "training.epochs=0", "training.dev_share=0")
	job.Train, job.Dev = eventCorpus(t), nil
	must(h.Train(t.Context(), job))(t)
	m := load(t, h, job.Out)

	const text = "No one died in Oslo. The raid on a convoy killed six drivers. Troops left Lima."
	tagged := must(m.Tag(t.Context(), core.Document{Text: text}))(t)[0]
	const want = "died negated Place=Oslo; raid Target=a convoy; killed Cause=raid Count=six Victim=six drivers"
	if got := spellEvents(tagged); got != want {
		t.Errorf("got %q", got)
	}
	explained := must(m.Explain(t.Context(), core.Document{Text: text}, Focus{}))(t)[0]
	if !reflect.DeepEqual(*explained.Trigger, tagged.Triggers[0]) {
		t.Errorf("it explains %+v, but tags %+v", explained.Trigger, tagged.Triggers[0])
	}
	if scores := must(m.Evaluate(t.Context(), job.Train...))(t); scores.Arguments.Attached.F1() < 0.95 {
		t.Errorf("on its training set it scores %+v", scores.Arguments)
	}

	t.Run("given triggers are kept, and get only the roles of their type", func(t *testing.T) {
		given := core.Document{Text: "Rebels attacked the town in Lima.", Triggers: []core.Trigger{
			{Start: 7, End: 15, Type: "Attack", Attributes: core.Attributes{"negated": core.True}},
			{Start: 7, End: 13, Type: "Die"},
			{Start: 7, End: 15, Type: "Unknown", Arguments: []core.Argument{{End: 6, Role: "Gold"}}},
		}}
		d := must(m.TagArguments(t.Context(), given))(t)[0]
		const rest = "; attacked Attacker=Rebels Target=the town Place=Lima; attacked"
		if got := spellEvents(d); !strings.HasPrefix(got, "attack") || !strings.HasSuffix(got, rest) {
			t.Errorf("got %q", got)
		}
		for _, a := range d.Triggers[0].Arguments {
			if !slices.Contains(m.Schema().Roles["Die"], a.Role) {
				t.Errorf("a death has the role %s", a.Role)
			}
		}
	})
}

// A discriminator that is fitted once must find its features unchanged when the arguments have been learnt.
func TestArgumentsTrainBesideADiscriminatorThatTakesNoSteps(t *testing.T) {
	encoder := "{plugin = 'dmbert', pooling = 'none', model = '" + tiny.Path("bert") + "'}"
	docs := eventCorpus(t)
	for name, triggers := range map[string]string{
		"memorize": "extractor = [" + encoder + "]\ndiscriminator = {plugin = 'memorize'}",
		"crf": "extractor = [" + encoder + ", {plugin = 'lexical'}]\n" +
			"discriminator = {plugin = 'crf', input = ['lexical']}",
		"svm": "extractor = [" + encoder + "]\ndiscriminator = {plugin = 'svm'}",
	} {
		alone := must(modelFrom(t, triggers, docs).Evaluate(t.Context(), docs...))(t)
		m := modelFrom(t, triggers+"\narguments = {plugin = 'roles', hidden = 16}", docs, "training.batch_size=8")
		both := must(m.Evaluate(t.Context(), docs...))(t)
		if both.Classification != alone.Classification || alone.Arguments != nil {
			t.Errorf("%s: its triggers score %+v, but %+v alone", name, both.Classification, alone.Classification)
		}
		given := score.EventsOf(docs, must(m.TagArguments(t.Context(), docs...))(t))
		if given.Arguments.Attached.F1() < 0.7 {
			t.Errorf("%s: its arguments score %+v", name, given.Arguments.Attached)
		}
	}
}

func TestTheStageForArgumentsIsCheckedAndCanBeAddedAndRemoved(t *testing.T) {
	h := inProcess()
	_, err := h.Train(t.Context(), presetJob(t, h, "events"))
	wantError(t, err, "no training trigger has an argument or an attribute")
	_, err = h.Pipeline(t.Context(), "crf", "arguments.plugin=roles")
	wantError(t, err, `"roles" reads dense features; add an [[extractor]]`)
	_, err = h.Pipeline(t.Context(), "s2jdn", "arguments.plugin=crf")
	wantError(t, err, `"crf" is among the discriminators, not the finders of arguments`,
		"valid finders of arguments: roles")
	_, err = pipelineOf(t, "[discriminator]\nplugin = 'memorize'\n[arguments]")
	wantError(t, err, `p.toml:3:1: arguments: it needs a plugin`)
	added := must(h.Pipeline(t.Context(), "s2jdn", "arguments.plugin=roles", "roles.layers=2"))(t)
	if added.Arguments.Options["layers"] != int64(2) {
		t.Errorf("the stage that was added is %+v", added.Arguments)
	}
	if p := must(h.Pipeline(t.Context(), "events", "arguments.plugin="))(t); p.Arguments != nil {
		t.Errorf("the stage is still there: %+v", p.Arguments)
	}
}
