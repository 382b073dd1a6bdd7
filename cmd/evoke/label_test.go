package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/evoke-nlp/evoke/host/label"
)

type labelState struct {
	Question label.Question
	Status   label.Status
}

// askLabel returns false if the command has gone. It makes a GET if there is no body.
func askLabel(url string, body []byte) (state labelState, ok bool) {
	response, err := http.Get(url + "/state")
	if body != nil && err == nil {
		_ = response.Body.Close()
		response, err = http.Post(url+"/answer", "application/json", bytes.NewReader(body))
	}
	if err != nil {
		return state, false
	}
	defer response.Body.Close()
	return state, json.NewDecoder(response.Body).Decode(&state) == nil && response.StatusCode == http.StatusOK
}

func TestKilledAtAnyMomentLabelLosesNoAnswer(t *testing.T) {
	dir := t.TempDir()
	var texts strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&texts, "In %d a man died.\n\n", i)
	}
	for name, text := range map[string]string{"texts.txt": texts.String(), "words.csv": "word,type\ndie,Die\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	confirmed := 0
	for range 8 {
		cmd := exec.Command("evoke", "label", "texts.txt", "--words=words.csv", "--out=labels",
			"--pipeline=memorize", "--listen=127.0.0.1:0", "--one-process")
		cmd.Dir = dir
		stderr, _ := cmd.StderrPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		url := regexp.MustCompile(`http://[\d.:]+`).FindString(line)
		state, running := askLabel(url, nil)
		if kept := state.Status.Labelled; !running || kept < confirmed || kept > confirmed+1 {
			_ = cmd.Process.Kill()
			t.Fatalf("%d answers were confirmed, and %d are kept; it said: %s", confirmed, kept, line)
		}
		time.AfterFunc(time.Duration(50+random.IntN(200))*time.Millisecond, func() { _ = cmd.Process.Kill() })
		for running {
			confirmed = state.Status.Labelled
			body, _ := json.Marshal(state.Question)
			state, running = askLabel(url, body)
		}
		_ = cmd.Wait()
	}
	if confirmed == 0 {
		t.Error("no answer was ever confirmed")
	}
}
