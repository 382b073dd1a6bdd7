// Command serve measures "evoke serve" beside "evoke predict", and its memory over many requests.
//
//	go run ./bench/serve -evoke BINARY -model MODEL -documents N -batch N -clients N CORPUS
//
// Each document is a sentence of the corpus. The ratios are of the server's speed to predict's: by the
// clock, and by the CPU time of each with its plugins, which other work on the machine disturbs less.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/usage"
)

var (
	binary    = flag.String("evoke", "evoke", "the binary")
	model     = flag.String("model", "", "the model's folder")
	documents = flag.Int("documents", 10000, "how many in a round")
	batch     = flag.Int("batch", 100, "documents in a request; 1 sends each to /v1/predict")
	clients   = flag.Int("clients", 64, "requests under way at once")
	rounds    = flag.Int("rounds", 5, "how often predict and the server take turns")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	lines, err := readSentences(flag.Args())
	if err != nil {
		return err
	}
	lines = slices.Repeat(lines, *documents/len(lines)+1)[:*documents]
	s, err := startServer()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()

	fmt.Println("documents  predict/s  serve/s  ratio  by CPU  other answers  server's MB")
	for round := range *rounds {
		want, predicting, err := predict(lines)
		if err != nil {
			return err
		}
		got, serving, err := s.ask(lines)
		if err != nil {
			return err
		}
		differ := 0
		for i := range want {
			if !bytes.Equal(got[i], want[i]) {
				differ++
			}
		}
		n := float64(len(lines))
		fmt.Printf("%9d %10.0f %8.0f %6.2f %7.2f %14d %12d\n",
			(round+1)*len(lines), n/predicting.clock, n/serving.clock,
			predicting.clock/serving.clock, predicting.cpu/serving.cpu,
			differ, usage.Of(s.cmd.Process.Pid).Allocated/1e6)
	}
	return nil
}

// readSentences returns a JSON document for each sentence of a corpus.
func readSentences(paths []string) (lines [][]byte, err error) {
	docs, err := corpus.Read(context.Background(), corpus.Options{}, paths...)
	for _, d := range docs {
		text := []rune(d.Text)
		for _, words := range segment.Words(d) {
			sentence := string(text[words[0].Start:words[len(words)-1].End])
			line, _ := json.Marshal(map[string]string{"id": fmt.Sprint(len(lines)), "text": sentence}) // strings
			lines = append(lines, line)
		}
	}
	if err != nil || len(lines) == 0 {
		return nil, errors.Join(errors.New("name a corpus"), err)
	}
	return lines, nil
}
