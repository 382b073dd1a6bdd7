package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/host/pipeline"
)

func pipelineOf(t *testing.T, text string, overrides ...string) (*pipeline.Pipeline, error) {
	path := filepath.Join(t.TempDir(), "p.toml")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	check(t, os.WriteFile(filepath.Join(filepath.Dir(path), "glove.txt"), nil, 0o666))
	return inProcess().Pipeline(t.Context(), path, overrides...)
}

// Presets that need spaCy or a download are only checked here.
func TestEveryPresetIsValid(t *testing.T) {
	h := inProcess()
	for _, name := range h.PresetNames() {
		must(h.Pipeline(t.Context(), name))(t)
	}
	_, err := h.Pipeline(t.Context(), "s2jnd")
	wantError(t, err, `did you mean "s2jdn"?`, "plmee")
}

func TestAllOfAFilesFaultsComeAtOnce(t *testing.T) {
	_, err := pipelineOf(t, `[[extractor]]
plugin = "dmbert"
pooling = "dinamic"

[[extractor]]
plugin = "statistics"
  trusted_cuont = 4
vectors = "missing.txt"

[[extractor]]
plugin = "dmbret"

[discriminator]
plugin = "statistics"

[training]
epochs = -1
clip = "3"

[trainig]
`, "dmbert.layer=last", "bert.layer=1")
	wantError(t, err,
		`p.toml:3:1: extractor[0].pooling: "dinamic" is not one of dynamic, inclusive, none; did you mean "dynamic"?`,
		`p.toml:7:3: extractor[1].trusted_cuont: unknown key for "statistics"; did you mean "trusted_count"?`,
		"trusted_count (number, default 4)",
		"p.toml:8:1: extractor[1].vectors: there is no file",
		`p.toml:11:1: extractor[2].plugin: unknown plugin "dmbret"; did you mean "dmbert"?`,
		"p.toml:14:1: discriminator.plugin:", "valid discriminators: ",
		"p.toml:17:1: training.epochs: -1 is too low",
		`p.toml:18:1: training.clip: want a number, not "3"`,
		`p.toml:20:1: trainig: unknown table; did you mean "training"?`,
		"--set dmbert.layer=last: want a whole number",
		`--set bert.layer=1: the pipeline has nothing named "bert"; did you mean "dmbert"?`)
}

func TestPathsAreRelativeToTheFileAndTheEncoderIsShared(t *testing.T) {
	const text = "\ufeff[[extractor]]\r\nplugin = 'dmbert'\r\n" +
		"[[extractor]]\r\nplugin = 'statistics'\r\nvectors = 'glove.txt'\r\n" +
		"[discriminator]\r\nplugin = 'joint'\r\n"
	p := must(pipelineOf(t, text, "dmbert.model=org/name"))(t)
	if options := p.Extractors[1].Options; options["model"] != "org/name" || !exists(options["vectors"].(string)) {
		t.Errorf("got %v", options)
	}
}

func TestAPresetThatIsAnApproximationSaysSoInItsFirstLine(t *testing.T) {
	h := inProcess()
	for _, name := range h.PresetNames() {
		says := strings.HasPrefix(must(h.Preset(name))(t), "# An approximation of ")
		if is := must(h.Pipeline(t.Context(), name))(t).Approximation; is != says {
			t.Errorf("%s: its key is %t", name, is)
		}
	}
}
