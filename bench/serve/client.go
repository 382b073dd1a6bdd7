package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/internal/usage"
)

// A server is a running "evoke serve".
type server struct {
	cmd    *exec.Cmd
	url    string
	client *http.Client
}

func startServer() (*server, error) {
	cmd := exec.Command(*binary, "serve", *model, "--listen", "127.0.0.1:0")
	said, _ := cmd.StderrPipe() // Start reports what is wrong
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &server{cmd: cmd, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *clients}}}
	first, _ := bufio.NewReader(said).ReadString('\n')
	_, s.url, _ = strings.Cut(strings.TrimSpace(first), " at ")
	if s.url == "" {
		return nil, errors.Join(errors.New(first), s.stop())
	}
	return s, nil
}

func (s *server) stop() error {
	s.client.CloseIdleConnections()
	return errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait())
}

// ask returns the answer for each document, and what they took.
func (s *server) ask(lines [][]byte) (answers []json.RawMessage, took cost, err error) {
	route := "/v1/predict/batch"
	if *batch == 1 {
		route = "/v1/predict"
	}
	requests := slices.Collect(slices.Chunk(lines, *batch))
	bodies := make([][]byte, len(requests))
	var next atomic.Int64
	var group errgroup.Group
	cpuBefore := usage.Of(s.cmd.Process.Pid).CPU
	start := time.Now()
	for range *clients {
		group.Go(func() (err error) {
			for i := next.Add(1) - 1; err == nil && int(i) < len(requests); i = next.Add(1) - 1 {
				bodies[i], err = s.post(route, bytes.Join(requests[i], []byte("\n")))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, took, err
	}
	took.clock = time.Since(start).Seconds()
	took.cpu = (usage.Of(s.cmd.Process.Pid).CPU - cpuBefore).Seconds()

	for _, body := range bodies {
		if *batch == 1 {
			body = fmt.Appendf(nil, "[%s]", body)
		}
		var some []json.RawMessage
		if err := json.Unmarshal(body, &some); err != nil {
			return nil, took, err
		}
		answers = append(answers, some...)
	}
	return answers, took, nil
}

func (s *server) post(route string, body []byte) ([]byte, error) {
	response, err := s.client.Post(s.url+route, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, errors.Join(err, response.Body.Close())
}
