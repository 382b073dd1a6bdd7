package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evoke-nlp/evoke/internal/tiny"
)

// A training is a run of "evoke train" that has finished an epoch, and has many to go.
type training struct {
	cmd          *exec.Cmd
	stderr       io.Reader
	before       string // what it printed up to that epoch
	out, sockets string
	plugins      map[string]int // process ids
}

func startTraining(t *testing.T, out string) *training {
	t.Helper()
	sockets, err := os.MkdirTemp("", "") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	r := &training{out: out, sockets: sockets, plugins: map[string]int{}}
	r.cmd = exec.Command("evoke", "train", "s2jdn", "--train", "../../examples/news/train.jsonl", "--out", out,
		"--set", "dmbert.model="+tiny.Path("bert"), "--set", "training.epochs=10000", "--set", "training.patience=0")
	r.cmd.Env = append(os.Environ(), "TMPDIR="+sockets)
	if r.stderr, err = r.cmd.StderrPipe(); err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = r.cmd.Process.Kill()
		_ = os.RemoveAll(sockets)
	})
	lines := bufio.NewScanner(r.stderr)
	for !strings.HasPrefix(lines.Text(), "epoch ") {
		if !lines.Scan() {
			t.Fatalf("it ended early: %s", r.before)
		}
		r.before += lines.Text() + "\n"
	}
	for _, p := range processes(t) {
		if p.parent == r.cmd.Process.Pid {
			r.plugins[p.lastArgument] = p.id
		}
	}
	if len(r.plugins) != 3 {
		t.Fatalf("its processes are %v", r.plugins)
	}
	return r
}

type process struct {
	id, parent   int
	lastArgument string // of a built-in plugin, its name
}

// processes returns the live processes.
func processes(t *testing.T) (live []process) {
	out, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,args=").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if strings.HasPrefix(fields[2], "Z") { // a zombie
			continue
		}
		id, _ := strconv.Atoi(fields[0])
		parent, _ := strconv.Atoi(fields[1])
		live = append(live, process{id: id, parent: parent, lastArgument: fields[len(fields)-1]})
	}
	return live
}

// end waits for the run to fail and leave nothing but its checkpoint. It returns the rest of its stderr.
func (r *training) end(t *testing.T) string {
	t.Helper()
	last, _ := io.ReadAll(r.stderr)
	if r.cmd.Wait() == nil {
		t.Error("it did not fail")
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		left, _ := filepath.Glob(filepath.Join(r.sockets, "plugin-dir*"))
		for _, p := range processes(t) {
			if id, isPlugin := r.plugins[p.lastArgument]; isPlugin && id == p.id {
				left = append(left, p.lastArgument)
			}
		}
		if len(left) == 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("it left %v", left)
		}
	}
	if _, err := os.Stat(r.out); err == nil {
		t.Error("it left a model")
	}
	return string(last)
}

func TestRunsThatAreKilled(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	for i, c := range []struct {
		plugin string // or "" for the host
		signal syscall.Signal
		want   string
	}{
		{"statistics", syscall.SIGKILL, `plugin "statistics": its process died (signal: killed)`},
		{"", syscall.SIGKILL, ""},
		{"", syscall.SIGINT, "interrupted\nthe run has a checkpoint"},
	} {
		r := startTraining(t, out)
		if i > 0 && !strings.Contains(r.before, "resuming after") {
			t.Errorf("it did not resume: %s", r.before)
		}
		pid := r.cmd.Process.Pid
		if c.plugin != "" {
			pid = r.plugins[c.plugin]
		}
		if err := syscall.Kill(pid, c.signal); err != nil {
			t.Fatal(err)
		}
		if last := r.end(t); !strings.Contains(last, c.want) {
			t.Errorf("want %q, got: %s", c.want, last)
		}
	}
}
