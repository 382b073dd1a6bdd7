// Command sentence prints the median seconds that a Go program takes to tag one line of standard input at a time.
//
//	go run ./bench/sentence MODEL < sentences.txt
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/models"
	"github.com/evoke-nlp/evoke/plugins"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./bench/sentence MODEL < sentences.txt")
	}
	times, err := timeEach(context.Background(), os.Args[1], bufio.NewScanner(os.Stdin))
	if err != nil || len(times) == 0 {
		log.Fatal("no sentence was timed: ", err)
	}
	slices.Sort(times)
	fmt.Println(times[len(times)/2].Seconds())
}

func timeEach(ctx context.Context, name string, lines *bufio.Scanner) (times []time.Duration, err error) {
	h := host.Host{Plugins: plugins.Builtin(), Ready: models.Ready()}
	model, err := h.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	for err == nil && lines.Scan() {
		began := time.Now()
		_, err = model.Tag(ctx, core.Document{Text: lines.Text()})
		times = append(times, time.Since(began))
	}
	return times, errors.Join(err, lines.Err(), model.Close())
}
