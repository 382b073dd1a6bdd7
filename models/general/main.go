// Command general trains the ready model again, as README.md describes.
//
//	go run ./models/general CORPORA WORK
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/plugins"
)

func main() {
	onTest := flag.Bool("test", false, "score on the test sets, and not on dev")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: go run ./models/general [-test] CORPORA WORK")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx = core.WithListener(ctx, func(notice string) { log.Print(notice) })
	if err := run(ctx, flag.Arg(0), flag.Arg(1), *onTest); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, corporaFolder, work string, onTest bool) (err error) {
	r := &recipe{host: &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}, work: work}
	if r.corpora, err = readCorpora(ctx, corporaFolder); err != nil {
		return err
	}
	folder, err := r.run(ctx)
	if err != nil {
		return err
	}
	if err := writeArchive(ctx, r.host, folder, folder+".evoke"); err != nil {
		return err
	}
	model, err := r.host.Load(ctx, folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if onTest {
		return report(ctx, model, r.propBank.test, r.geneva.test)
	}
	return report(ctx, model, r.propBank.dev, r.geneva.dev)
}
