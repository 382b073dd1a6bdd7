package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestOnlyAPipelineWithNoRandomnessHasOneRunForAllSeeds(t *testing.T) {
	for name, want := range map[string]int{"crf": 1, "memorize": 1, "step": 3, "s2jdn": 3} {
		plan, err := load(t, folder(t), news+fmt.Sprintf("[[pipeline]]\nname = %q\n", name))
		check(t, err)
		if seeds := len(plan.Datasets[0].Entries[0].Settings[0].Runs); len(plan.Runs) != want || seeds != 3 {
			t.Errorf("%s has %d runs for %d seeds, want %d for 3", name, len(plan.Runs), seeds, want)
		}
	}
}

func TestSeedlessPluginsKeepTheirPromise(t *testing.T) {
	dir := folder(t)
	const svm = "extractor = [{plugin = 'lexical'}]\ndiscriminator.plugin = 'svm'"
	check(t, os.WriteFile(filepath.Join(dir, "svm.toml"), []byte(svm), 0o666))
	runner := Runner{Host: builtin(), Store: Store{Dir: t.TempDir()}, KeepModels: true}
	for _, from := range []string{"crf", "memorize", "svm.toml"} {
		var models []map[string]string
		for seed := range 2 {
			plan, err := load(t, dir, fmt.Sprintf("seeds = [%d]\n%s[[pipeline]]\nfrom = %q\n", seed, news, from))
			check(t, err)
			run := plan.Runs[0]
			check(t, runner.Make(t.Context(), run))
			sums := map[string]string{}
			for _, c := range run.Spec.Pipeline.Components() {
				sums[c.Name], err = hashFiles(filepath.Join(runner.Store.ModelPath(run), c.Name))
				check(t, err)
			}
			models = append(models, sums)
		}
		if !reflect.DeepEqual(models[0], models[1]) {
			t.Errorf("%s gives another model with another seed", from)
		}
	}
}
