package significance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A world simulates two systems on 20 documents of unlike size and difficulty. The
// deviations are in F1, from 0 to 1.
type world struct {
	gain          float64
	betweenSeeds  float64
	byDocument    float64 // how far a system's strength differs from document to document
	triggerByCoin bool    // each trigger is also found or missed by chance
}

func (w world) draw(random *rand.Rand) (systems [2][]Run) {
	const documents, seeds = 20, 3
	sizes, difficulty := make([]float64, documents), make([]float64, documents)
	for d := range sizes {
		sizes[d], difficulty[d] = math.Ceil(35*math.Exp(0.6*random.NormFloat64())), 0.7+0.07*random.NormFloat64()
	}
	for s := range systems {
		strength := make([]float64, documents)
		for d := range strength {
			strength[d] = difficulty[d] + w.gain*float64(1-s) + w.byDocument*random.NormFloat64()
		}
		for range seeds {
			run, luck := Run{Denominator: sizes}, w.betweenSeeds*random.NormFloat64()
			for d, size := range sizes {
				found := size * (strength[d] + luck)
				if w.triggerByCoin { // a tenth of them are in doubt
					for range int(size / 10) {
						found += float64(random.IntN(2)) - 0.5
					}
				}
				run.Numerator = append(run.Numerator, found)
			}
			systems[s] = append(systems[s], run)
		}
	}
	return systems
}

// rates returns how often the systems are called different, and how often the interval holds the gain.
func (w world) rates(trials int) (different, covered float64) {
	random := rand.New(rand.NewPCG(7, 7))
	for range trials {
		systems := w.draw(random)
		e := Difference(systems[0], systems[1])
		if e.P < 0.05 && (w.gain == 0 || e.Value > 0) {
			different += 1 / float64(trials)
		}
		if e.Low <= w.gain && w.gain <= e.High {
			covered += 1 / float64(trials)
		}
	}
	return different, covered
}

func TestEqualSystemsAreSeldomCalledDifferent(t *testing.T) {
	for name, w := range map[string]world{
		"seeds alone":     {betweenSeeds: 0.01},
		"documents alone": {byDocument: 0.04},
		"both":            {betweenSeeds: 0.01, byDocument: 0.02, triggerByCoin: true},
	} {
		different, _ := w.rates(1000)
		t.Logf("%s: %.1f%%", name, 100*different)
		if different > 0.065 || different < 0.015 { // 5%, and two standard errors of the simulation
			t.Errorf("%s: %.1f%% of equal pairs are called different", name, 100*different)
		}
	}
}

func TestAPlantedGainIsFound(t *testing.T) {
	found, covered := world{gain: 0.05, betweenSeeds: 0.01, byDocument: 0.02, triggerByCoin: true}.rates(400)
	t.Logf("found %.1f%%, covered %.1f%%", 100*found, 100*covered)
	if found < 0.85 || covered < 0.93 {
		t.Errorf("a gain of 5 F1 is found in %.0f%% of pairs, and lies within %.0f%% of intervals",
			100*found, 100*covered)
	}
}

// With documents that are all alike, only the seeds are left, and the test is Welch's.
// The figures are those of SciPy's ttest_ind with equal_var=False.
func TestSeedsAloneGiveWelchsTest(t *testing.T) {
	system := func(scores ...float64) (runs []Run) {
		for _, s := range scores {
			runs = append(runs, Run{[]float64{s, s, s}, []float64{1, 1, 1}})
		}
		return runs
	}
	got := Difference(system(0.74, 0.76, 0.75), system(0.70, 0.73, 0.69, 0.72))
	want := Estimate{0.04, 0.0117738, 0.0682262, 0.0153438}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestTheSameOutputIsNoDifference(t *testing.T) {
	r := Run{make([]float64, 1200), make([]float64, 1200)}
	for i := range r.Numerator {
		r.Numerator[i], r.Denominator[i] = float64(i%3), 3
	}
	if got := Difference([]Run{r, r, r}, []Run{r}); got != (Estimate{P: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.04, 0.01, 0.6, 0.03})
	if diff := cmp.Diff([]float64{0.09, 0.04, 0.6, 0.09}, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}
