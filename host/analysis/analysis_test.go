package analysis

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/experiment"
	"github.com/evoke-nlp/evoke/plugins"
)

// columns turns lines of "word/Type" into a column file, with a document for each line.
func columns(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("-DOCSTART- O\n\n")
		for word := range strings.FieldsSeq(line) {
			if word, name, typed := strings.Cut(word, "/"); typed {
				text.WriteString(word + " B-" + name + "\n")
			} else {
				text.WriteString(word + " O\n")
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

func runAndAnalyse(t *testing.T, files map[string]string) *Results {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	for name, text := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	plan, err := experiment.Load(t.Context(), h, filepath.Join(dir, "x.toml"))
	check(err)
	runner := &experiment.Runner{Host: h, Store: experiment.Store{Dir: filepath.Join(dir, "out")}}
	check(runner.Store.Complete(context.Background(), plan, 2, runner.Make))
	results, err := Analyse(plan, runner.Store)
	check(err)
	_, err = json.Marshal(results) // which refuses NaN
	check(err)
	return results
}

// In this training set:
//
//	died    Die 4                               frequent, 1 type,  global Die
//	fired   Attack 2, End 1, Other 1            frequent, 3 types, global Attack
//	shot    Attack 1, Other 2                   rare,     2 types, global Other
//	quit    End 1                               rare,     1 type,  global End
//	hit     Attack 1, Die 1, End 1, Other 1     frequent, 4 types, global Other, by the tie
//	he      Other only, so no trigger word
var train = columns(
	"he died/Die died/Die died/Die died/Die", "he fired/Attack fired/Attack fired/End fired",
	"he shot/Attack shot shot quit/End", "he hit/Attack hit/Die hit/End hit")

func TestACaseWorkedOutByHand(t *testing.T) {
	d := runAndAnalyse(t, map[string]string{
		"train.tsv": train,
		"test.tsv": columns("he died/Die", "he fired/End", "he fired/Attack", "he shot/Attack",
			"he quit", "he drowned/Die", "he hit/Die"),
		// Memorize says: died/Die, fired/Attack, fired/Attack, shot, quit/End, drowned, hit.
		"other.tsv": columns("he/Die died", "he fired/End", "he fired/End", "he shot/Attack",
			"he quit", "he drowned/Die", "he hit/Die"),
		"x.toml": `seeds = [1]
			corpus = [{name = "c", train = "train.tsv", test = "test.tsv"}]
			pipeline = [{name = "memorize"}, {name = "other", predictions = "other.tsv"}]`,
	}).Datasets[0]

	if want := [4]int{2, 1, 1, 1}; d.Ambiguity != want {
		t.Errorf("types per trigger word: got %v, want %v", d.Ambiguity, want)
	}
	// F1 is twice the correct, over the gold and the predicted. There are 14 words.
	for name, want := range map[string]map[string]float64{
		"memorize": {
			Precision: 2. / 4, Recall: 2. / 6, F1: 4. / 10, Identification: 6. / 10,
			MacroF1: (2./4 + 2./4 + 0) / 3, // Attack, Die, End
			Unseen:  0, Rare: 0, Frequent: 4. / 7,
			Directivity[0]: 2. / 3, Directivity[1]: 0, Directivity[2]: 2. / 4, Directivity[3]: 0,
			GlobalErrors: 0, NonGlobalErrors: 4. / 14, UnseenErrors: 1. / 14, // fired, shot, quit, hit; drowned
		},
		"other": {
			Precision: 4. / 6, Recall: 4. / 6, F1: 8. / 12, Identification: 10. / 12,
			MacroF1: (2./3 + 4./6 + 2./3) / 3,
			Unseen:  1, Rare: 1, Frequent: 4. / 8,
			Directivity[0]: 0, Directivity[1]: 1, Directivity[2]: 2. / 4, Directivity[3]: 1,
			GlobalErrors: 3. / 14, NonGlobalErrors: 0, UnseenErrors: 0, // he, died, fired
		},
	} {
		got := map[string]float64{}
		for measure, score := range d.System(name).Measures {
			if !strings.HasPrefix(measure, "swap") {
				got[measure] = score.Mean
			}
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	c := d.Compared(F1)[0]
	if !cmp.Equal(c.Difference, 8./12-4./10, cmpopts.EquateApprox(0, 1e-9)) || c.Verdict != Unclear ||
		!strings.Contains(c.Caveat, "other is one output") {
		t.Errorf("got %+v", c)
	}
	if n := len(d.Disagreements); n != 8 { // he, died, fired, fired, shot, quit, drowned, hit
		t.Errorf("got %d disagreements: %+v", n, d.Disagreements)
	}
}

func TestTheContextSwap(t *testing.T) {
	// The CRF reads only the word before, so it follows the context. Memorize keeps a
	// word's type, and loses a word that it has not seen.
	var lines []string
	for _, word := range strings.Fields("a b c d e f") {
		lines = append(lines, "sadly "+word+"/Die", "angrily "+strings.ToUpper(word)+"x/Attack")
	}
	d := runAndAnalyse(t, map[string]string{
		"train.tsv": columns(append(lines,
			"sadly died/Die", "angrily fired/Attack", "sadly sank/Die", "angrily shot/Attack")...),
		"test.tsv": columns("so sadly died/Die", "so angrily fired/Attack",
			"so sadly drowned/Die", "so angrily shot/Attack"),
		"x.toml": `seeds = [1]
			corpus = [{name = "c", train = "train.tsv", test = "test.tsv"}]
			pipeline = [{name = "memorize"}, {name = "crf", set = {lexical.affix = false, lexical.shape = false}}]`,
	}).Datasets[0]
	for name, want := range map[string][]float64{"memorize": {0.75, 0, 0, 0.25}, "crf": {0, 1, 0, 0}} {
		m := d.System(name).Measures
		got := []float64{m[SwapKept].Mean, m[SwapFollowed].Mean, m[SwapChanged].Mean, m[SwapLost].Mean}
		if !cmp.Equal(got, want) || d.Sizes[SwapKept] != 4 {
			t.Errorf("%s: got %v of %d, want %v of 4", name, got, d.Sizes[SwapKept], want)
		}
	}
	if c := d.Compared(F1)[0]; c.Verdict != NoVerdict || !strings.Contains(c.Caveat, "only 4 document") {
		t.Errorf("got %+v", c)
	}
}

func TestAGridIsChosenOnDevAndNotOnTest(t *testing.T) {
	s := runAndAnalyse(t, map[string]string{
		"train.tsv": train,
		"dev.tsv":   columns("he DIED/Die"), // lower case wins here
		"test.tsv":  columns("he DIED died/Die"),
		"x.toml": `corpus = [{name = "c", train = "train.tsv", dev = "dev.tsv", test = "test.tsv"}]
			pipeline = [{name = "memorize", grid = {memorize.lowercase = [false, true]}}]`,
	}).Datasets[0].Systems[0]
	want := []Trial{{"memorize.lowercase=false", new(0.0), 0}, {"memorize.lowercase=true", new(1.0), 1}}
	if diff := cmp.Diff(want, s.Tried); diff != "" || s.Measures[F1].Mean > 0.67 || s.Seeds != 3 {
		t.Errorf("F1 %v over %d seeds\n%s", s.Measures[F1].Mean, s.Seeds, diff)
	}
}

func TestUndertrained(t *testing.T) {
	for _, c := range []struct {
		curve []float64
		limit int
		want  bool
	}{
		{[]float64{0.3, 0.5, 0.6, 0.65}, 4, true},
		{[]float64{0.3, 0.5, 0.6, 0.605}, 4, false},
		{[]float64{0.3, 0.7, 0.6, 0.65}, 4, false},
		{[]float64{0, 0, 0, 0}, 4, true},
		{[]float64{0.6}, 1, true},
		{[]float64{0.6, 0.5}, 9, false}, // it stopped early
		{nil, 6, false},
	} {
		if undertrained(c.curve, c.limit, 1000) != c.want {
			t.Errorf("%v of %d epochs: want %v", c.curve, c.limit, c.want)
		}
	}
	if undertrained([]float64{0.3, 0.5, 0.6, 0.65}, 4, 25) {
		t.Error("one trigger of 25 counts as a gain")
	}
}

func TestVerdicts(t *testing.T) {
	system := func(name string, correct int, s System) *System {
		for range s.Seeds {
			own := newSeedCounts(8)
			for d := range 8 {
				own.add(F1, d, correct+d%2*correct/5, 20, 10)
			}
			s.counts = append(s.counts, own)
		}
		s.Name, s.against = name, []string{"base"}
		return &s
	}
	base := system("base", 10, System{Seeds: 1})
	base.against = nil
	d := &Dataset{Systems: []*System{
		base,
		system("better", 15, System{Seeds: 2, learns: true}),
		system("worse", 5, System{Seeds: 1}),
		system("same", 10, System{Seeds: 3}),
		system(
			"rising",
			15,
			System{Seeds: 3, learns: true, Undertrained: 1},
		),
		system("once", 15, System{Seeds: 1, learns: true}),
	}}
	(&Results{Datasets: []*Dataset{d}}).compareAll()
	var got []Verdict
	for _, c := range d.Comparisons {
		got = append(got, c.Verdict)
		if c.P < 1 && c.Corrected <= c.P {
			t.Errorf("%s: p is not corrected: %+v", c.System, c)
		}
	}
	if diff := cmp.Diff([]Verdict{Higher, Lower, Unclear, NoVerdict, NoVerdict}, got); diff != "" {
		t.Error(diff)
	}
}

// testdata/released holds experiments that earlier releases ran, by format. Add to them, but never run them again.
func TestTheRunsOfEarlierReleasesStillOpen(t *testing.T) {
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	plan, err := experiment.Load(t.Context(), h, "testdata/released/1/experiment.toml")
	if err != nil {
		t.Fatal(err)
	}
	results, err := Analyse(plan, experiment.Store{Dir: "testdata/released/1"})
	if err != nil || len(results.Missing) > 0 {
		t.Fatalf("%v: %+v", err, results)
	}
	current, err := AnalyseCurrent(plan, experiment.Store{Dir: "testdata/released/1"})
	if err != nil || len(current.Missing) != 1 || !results.Datasets[0].Systems[0].Outdated {
		t.Errorf("the run passes for one that this code made: %v", err)
	}
	m := results.Datasets[0].Systems[0].Measures
	if got, want := []float64{m[F1].Mean, m[SwapKept].Mean}, []float64{2. / 3, 0.5}; !cmp.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
