package host_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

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
	ctx := context.Background()
	h := host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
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

// A loaded model may be used from many goroutines at once.
func ExampleHost_Load() {
	ctx := context.Background()
	h := host.Host{Plugins: plugins.Builtin()}
	model, err := h.Load(ctx, "testdata/released/1/memorize")
	if err != nil {
		log.Fatal(err)
	}
	var group errgroup.Group
	for _, text := range []string{"Rebels attacked at dawn.", "The town was attacked."} {
		group.Go(func() error {
			tagged, err := model.Tag(ctx, core.Document{Text: text})
			if err == nil {
				fmt.Println(tagged[0].Triggers[0].Start, tagged[0].Triggers[0].Type)
			}
			return err
		})
	}
	if err := errors.Join(group.Wait(), model.Close()); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// 7 Attack
	// 13 Attack
}

func ExampleModel_Explain() {
	ctx := context.Background()
	h := host.Host{Plugins: plugins.Builtin()}
	model, err := h.Load(ctx, "testdata/released/1/crf")
	if err != nil {
		log.Fatal(err)
	}
	words, err := model.Explain(ctx, core.Document{Text: "Two men attacked."}, host.Focus{Words: []string{"attacked"}})
	if err := errors.Join(err, model.Close()); err != nil {
		log.Fatal(err)
	}
	word := words[0]
	fmt.Println(word.Leading[0].Type, "leads", word.Leading[1].Label, "thanks to", word.Margin.Sources[0].Name)
	// Output: Attack leads O thanks to lexical
}
