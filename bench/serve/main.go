// Command serve measures "evoke serve" beside "evoke predict", and its memory over many requests.
//
//	go run ./bench/serve -evoke BINARY -model MODEL -requests N CORPUS
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/usage"
)

const clients = 64

var (
	binary   = flag.String("evoke", "evoke", "the binary")
	model    = flag.String("model", "", "the model's folder")
	requests = flag.Int("requests", 1000, "how many in a round, each a sentence of the corpus")
	rounds   = flag.Int("rounds", 5, "how often predict and the server take turns")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	docs, err := corpus.Read(context.Background(), corpus.Options{}, flag.Args()...)
	var lines [][]byte
	for _, d := range docs {
		text := []rune(d.Text)
		for _, words := range segment.Words(d) {
			line, _ := json.Marshal(map[string]string{"id": "a", "text": string(text[words[0].Start:words[len(words)-1].End])}) // strings
			lines = append(lines, append(line, '\n'))
		}
	}
	if err != nil || len(lines) == 0 {
		return errors.Join(errors.New("name a corpus"), err)
	}
	lines = slices.Repeat(lines, *requests/len(lines)+1)[:*requests]

	server := exec.Command(*binary, "serve", *model, "--listen", "127.0.0.1:0")
	said, _ := server.StderrPipe() // Start reports what is wrong
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()) }()
	first, _ := bufio.NewReader(said).ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(first), " at ")
	if !ok {
		return errors.New(first)
	}
	fmt.Println("requests  predict/s  serve/s  ratio  other answers  server's MB")
	for round := range *rounds {
		want, predicting, err := predict(lines)
		if err != nil {
			return err
		}
		differ, serving, err := ask(url, lines, want)
		if err != nil {
			return err
		}
		n := float64(len(lines))
		fmt.Printf("%8d %10.0f %8.0f %6.2f %14d %12d\n", (round+1)*len(lines), n/predicting, n/serving, predicting/serving, differ, usage.Of(server.Process.Pid).Allocated/1e6)
	}
	return nil
}

// predict returns the answers, and the seconds that they took once the model had answered a first line.
func predict(lines [][]byte) (answers [][]byte, seconds float64, err error) {
	cmd := exec.Command(*binary, "predict", *model, "--format", "jsonl")
	in, _ := cmd.StdinPipe() // Start reports what is wrong
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	out := bufio.NewReader(pipe)
	if _, err = in.Write(lines[0]); err == nil {
		_, err = out.ReadBytes('\n')
	}
	start := time.Now()
	go func() {
		_, _ = in.Write(bytes.Join(lines, nil)) // a failure shows in the answers
		_ = in.Close()
	}()
	for err == nil && len(answers) < len(lines) {
		var answer []byte
		answer, err = out.ReadBytes('\n')
		answers = append(answers, answer)
	}
	return answers, time.Since(start).Seconds(), errors.Join(err, cmd.Wait())
}

// ask returns how many answers are not those wanted, byte for byte.
func ask(url string, lines, want [][]byte) (int64, float64, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()
	var next, differ atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for range clients {
		group.Go(func() error {
			for i := next.Add(1) - 1; int(i) < len(lines); i = next.Add(1) - 1 {
				response, err := client.Post(url+"/v1/predict", "application/json", bytes.NewReader(lines[i]))
				if err != nil {
					return err
				}
				answer, err := io.ReadAll(response.Body)
				if err := errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
					return errors.Join(errors.New(response.Status), err)
				} else if !bytes.Equal(answer, want[i]) {
					differ.Add(1)
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return differ.Load(), time.Since(start).Seconds(), err
}
