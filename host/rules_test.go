package host

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func wantFound(t *testing.T, m *Model, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := found(t, m, text); got != want {
			t.Errorf("in %q it finds %q, want %q", text, got, want)
		}
	}
}

func TestThePresetWordsNeedsOnlyAList(t *testing.T) {
	h := inProcess()
	list := writeFile(t, "list.csv", "word,type\ndie,Die\npass away,Die\nexplode,Attack\nshoot,Attack\nshots,O\n")
	job := Job{Pipeline: must(h.Pipeline(t.Context(), "words", "training.word_list="+list))(t)}
	job.Out = filepath.Join(t.TempDir(), "model")
	must(h.Train(t.Context(), job))(t)
	wantFound(t, load(t, h, job.Out), map[string]string{
		"The explosion caused two Deaths.":   "explosion|Attack Deaths|Die",
		"He was shot, and passed away.":      "shot|Attack passed away|Die",
		"The shooter passed on vodka shots.": "",
	})
}

func TestAListedWordHoldsUnlessTrainingContradictsIt(t *testing.T) {
	h := inProcess()
	list := writeFile(t, "list.csv", "word,type\nzap,Attack\nlay off,Layoff\nthe,Die\nkilled,O\n")
	job := tinyJob(t, h, "training.word_list="+list)
	ctx, said := listen(t)
	must(h.Train(ctx, job))(t)
	m := load(t, h, job.Out)
	got := found(t, m, "Rebels zapped the convoy. The firm laid off the staff.")
	holds := strings.Contains(got, "zapped|Attack") && strings.Contains(got, "laid off|Layoff")
	if !holds || strings.Contains(got, "he|") {
		t.Errorf("it finds %q", got)
	}
	for _, notice := range []string{"such as the, killed;", `such as "Layoff"`} {
		if !strings.Contains(said(), notice) {
			t.Errorf("it did not say %q, but:\n%s", notice, said())
		}
	}
	doc := core.Document{Text: "The firm laid off staff."}
	why := must(m.Explain(t.Context(), doc, Focus{Words: []string{"laid"}}))(t)
	if len(why) != 2 || why[0].RuledBy != "word_list" || why[0].Trigger.Type != "Layoff" || why[0].Margin != nil {
		t.Errorf("the explanation is %+v", why)
	}
}

func TestCorrectionsHoldWithDefaultSettings(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, "training.epochs=8")
	must(h.Train(t.Context(), job))(t)
	update := func(model string, dev []core.Document, texts ...string) (Update, *Updated) {
		u := Update{Model: model, Out: filepath.Join(t.TempDir(), "updated"), Dev: dev}
		for _, text := range texts {
			u.Documents = append(u.Documents, marked(text))
		}
		return u, must(h.Update(t.Context(), u))(t)
	}
	const idiom = "The comedian killed it onstage."
	if got := found(t, load(t, h, job.Out), idiom); !strings.Contains(got, "killed|Die") {
		t.Fatalf("the model has no mistake to correct: %q", got)
	}
	first, result := update(job.Out, job.Dev, idiom, "The mayor [croaked|Die] on Monday.")
	if result.Corrected < 2 || result.After.Classification.F1() < result.Before.Classification.F1() {
		t.Errorf("it corrected %d; dev went from %v to %v", result.Corrected, result.Before, result.After)
	}
	m := load(t, h, first.Out)
	wantFound(t, m, map[string]string{idiom: "", "The mayor croaked on Monday.": "croaked|Die"})
	for text, holds := range map[string]func(string) bool{
		"Two miners croaked.":               func(got string) bool { return strings.Contains(got, "croaked|Die") },
		"Another comedian killed it today.": func(got string) bool { return !strings.Contains(got, "killed") },
		"Gunmen killed two drivers.":        func(got string) bool { return strings.Contains(got, "killed|Die") },
	} {
		if got := found(t, m, text); !holds(got) {
			t.Errorf("in %q it finds %q", text, got)
		}
	}

	second, _ := update(first.Out, nil, "The frog croaked loudly.")
	wantFound(t, load(t, h, second.Out), map[string]string{
		"The frog croaked loudly.": "", "The mayor croaked on Monday.": "croaked|Die", idiom: "",
	})
}

func TestAWordListKeepsAModelsEventsUnderItsOwnTypes(t *testing.T) {
	h := inProcess()
	train := []core.Document{marked("He [passed|Event] away, she [died|Event], and they [left|Event].")}
	job := Job{Pipeline: must(h.Pipeline(t.Context(), "memorize"))(t), Train: train, Out: t.TempDir()}
	must(h.Train(t.Context(), job))(t)
	h.Words = writeFile(t, "list.csv", "word,type\npass away,Loss\ndeath,Loss\narrive,Travel\n")
	m := load(t, h, job.Out)
	wantFound(t, m, map[string]string{"He passed away, she died, they left or arrived.": "passed away|Loss died|Loss"})
	if got := strings.Join(m.Types(), " "); got != "Loss Travel" {
		t.Errorf("its types are %s", got)
	}
}
