package main

import (
	"bufio"
	"bytes"
	"errors"
	"os/exec"
	"time"

	"github.com/evoke-nlp/evoke/internal/usage"
)

// A cost is in seconds. The CPU time is that of a command and its plugins.
type cost struct{ clock, cpu float64 }

// predict returns the answers, and what they took once the model had answered a first line.
func predict(lines [][]byte) (answers [][]byte, took cost, err error) {
	cmd := exec.Command(*binary, "predict", *model, "--format", "jsonl")
	in, _ := cmd.StdinPipe() // Start reports what is wrong
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return nil, took, err
	}
	out := bufio.NewReader(pipe)
	send := func(lines [][]byte) {
		_, _ = in.Write(append(bytes.Join(lines, []byte("\n")), '\n')) // a failure shows in the answers
	}
	send(lines[:1])
	_, err = out.ReadBytes('\n')

	cpuBefore := usage.Of(cmd.Process.Pid).CPU
	start := time.Now()
	go func() {
		send(lines)
		_ = in.Close()
	}()
	for err == nil && len(answers) < len(lines) {
		var answer []byte
		answer, err = out.ReadBytes('\n')
		answers = append(answers, bytes.TrimSpace(answer))
	}
	took.clock = time.Since(start).Seconds()
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return nil, took, err
	}
	took.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() - cpuBefore).Seconds()
	return answers, took, nil
}
