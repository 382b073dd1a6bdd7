package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/plugins"
)

// A program trains a preset, loads the model and tags a text, all in its own process.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, h := context.Background(), host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	dir, err := os.MkdirTemp("", "")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	corpus, err := news.Read(ctx)
	check(err)
	pipeline, err := h.Pipeline(ctx, "crf")
	check(err)
	_, err = h.Train(ctx, host.Job{Pipeline: pipeline, Train: corpus.Train, Out: filepath.Join(dir, "model")})
	check(err)

	model, err := h.Load(ctx, filepath.Join(dir, "model"))
	check(err)
	tagged, err := model.Tag(ctx, core.Document{Text: "Two men died."})
	check(err)
	fmt.Println(tagged[0].Triggers[0].Text, tagged[0].Triggers[0].Type)
	check(model.Close())
	// Output: died Die
}
