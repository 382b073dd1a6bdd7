package host

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk"
)

func TestAGraphsFaultsHaveTheirPlaces(t *testing.T) {
	const chain = `[[extractor]]
plugin = "dmbert"

[[extractor]]
plugin = "rnn"
name = "first"
input = [%s]

[[extractor]]
plugin = "rnn"
name = "second"
input = ["first"]

[[extractor]]
plugin = "lexical"

[discriminator]
plugin = "crf"
`
	for input, want := range map[string]string{
		`"dmbert", "second"`: "the extractors form a cycle: first takes second takes first",
		`"first"`:            "the extractors form a cycle: first takes first",
		`"dmbret"`:           `there is no extractor named "dmbret"; did you mean "dmbert"?`,
		`"lexical"`:          `"lexical" gives sparse features, but "rnn" takes only [dense]`,
		`"dmbert", "dmbert"`: `"dmbert" stands twice`,
		`3`:                  "want a list of the names of extractors",
	} {
		_, err := pipelineOf(t, fmt.Sprintf(chain, input))
		wantError(t, err, "p.toml:7:1: extractor[1].input: "+want)
	}
}

func TestGradientsPassThroughAFrozenStage(t *testing.T) {
	text := fmt.Sprintf(`extractor = [
		{plugin = 'dmbert', model = %q},
		{plugin = 'rnn', input = ['dmbert'], hidden = 8, frozen = true},
	]
	discriminator.plugin = 'joint'`, tiny.Path("bert"))
	weightsAfter := func(epochs string) (encoder, recurrent map[string][]float32) {
		job := newsJob(t, must(pipelineOf(t, text, "training.epochs="+epochs, "training.dev_share=0"))(t))
		job.Dev = nil
		must(inProcess().Train(t.Context(), job))(t)
		return readTensors(t, job.Out+"/dmbert/model.safetensors"), readTensors(t, job.Out+"/rnn/weights.safetensors")
	}
	encoder, recurrent := weightsAfter("1")
	laterEncoder, laterRecurrent := weightsAfter("2")
	if reflect.DeepEqual(encoder, laterEncoder) || !reflect.DeepEqual(recurrent, laterRecurrent) {
		t.Error("the encoder must learn, and the frozen stage must not")
	}
}

// neighbours gives each word a feature that joins it with the first word of the sentence before.
type neighbours struct{}

func (*neighbours) Extract(_ context.Context, s core.Sentence, out *sdk.Features) error {
	for i, token := range s.Tokens {
		if len(s.Before) > 0 {
			out.Add(i, token.Text+" after "+s.Before[0].Text, 1)
		}
	}
	return nil
}

func TestASentenceHasItsNeighboursAcrossBatchesButNotDocuments(t *testing.T) {
	h := inProcess()
	h.Plugins = append(h.Plugins, sdk.Semantic[neighbours]{Name: "neighbours", Doc: "a test", Context: true})
	file := writeFile(t, "p.toml", "extractor = [{plugin = 'neighbours'}]\ndiscriminator.plugin = 'crf'")
	job := newsJob(t, must(h.Pipeline(t.Context(), file, "training.dev_share=0"))(t))
	job.Train = slices.Repeat([]core.Document{marked("War came. He [fell|Die]."), marked("Ice came. He fell.")}, 10)
	job.Dev = nil
	must(h.Train(t.Context(), job))(t)

	const times = 3000
	long := core.Document{Text: strings.Repeat("Ice came. He fell. War came. He fell. ", times) + "War came."}
	tagged := must(load(t, h, job.Out).Tag(t.Context(), long, core.Document{Text: "He fell."}))(t)
	if len(tagged[0].Triggers) != times || len(tagged[1].Triggers) != 0 {
		t.Errorf("got %d and %d triggers", len(tagged[0].Triggers), len(tagged[1].Triggers))
	}
}

func TestAnOutsidePluginStartsOnce(t *testing.T) {
	pids := install(t, "SERVE")
	check(t, trainUnruly(t, inProcess(), t.TempDir()+"/model", ""))
	if starts := strings.Count(string(must(os.ReadFile(pids))(t)), "\n"); starts != 1 {
		t.Errorf("it started %d times", starts)
	}
}
