package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/evoke-nlp/evoke/host/client"
)

// logEvery is the time between lines of progress where there is no terminal for a bar.
const logEvery = 30 * time.Second

// A console shows notices and progress. Many goroutines may use it at once.
type console struct {
	mu   sync.Mutex
	file *os.File
	said map[string]bool // several plugins may report the same thing
	// relay, if set, gets the notices and the progress in place of the file.
	relay *client.Reply

	bars    *mpb.Progress // nil unless a bar is showing
	bar     *mpb.Bar
	caption atomic.Value // a string, which the bar's goroutine reads

	began, logged time.Time
	doneAtStart   int // above zero in a resumed run
}

func newConsole(file *os.File) *console { return &console{file: file, said: map[string]bool{}} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// printable replaces the control characters of a user's text, which a terminal would obey.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (c *console) say(notice string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.said[notice] {
		return
	}
	if len(c.said) == 1000 { // a server goes on for ever
		clear(c.said)
	}
	c.said[notice] = true
	if c.relay != nil {
		c.relay.Notice(printable(notice))
		return
	}
	var out io.Writer = c.file
	if c.bars != nil {
		out = c.bars
	}
	_, _ = fmt.Fprintln(out, printable(notice)) // there is nowhere to report a failure
}

// progress shows how much of a total is done, and the time left.
func (c *console) progress(label string, done, total int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.began.IsZero() {
		c.began = time.Now()
		c.logged = c.began
		c.doneAtStart = done
	}
	if done > c.doneAtStart {
		left := time.Since(c.began) / time.Duration(done-c.doneAtStart) * time.Duration(total-done)
		label += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	if c.relay != nil {
		c.relay.Progress(label, done, total)
		return
	}
	if !isTerminal(c.file) {
		if time.Since(c.logged) >= logEvery {
			_, _ = fmt.Fprintf(c.file, "%d%%: %s\n", 100*done/total, label)
			c.logged = time.Now()
		}
		return
	}
	c.caption.Store(label)
	if c.bars == nil {
		c.bars = mpb.New(mpb.WithOutput(c.file), mpb.WithWidth(24))
		c.bar = c.bars.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			return c.caption.Load().(string)
		})))
	}
	c.bar.SetTotal(int64(total), false)
	c.bar.SetCurrent(int64(done))
}

// endBar removes the progress bar, if there is one.
func (c *console) endBar() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		c.bar.Abort(true)
		c.bars.Wait()
	}
	c.bars = nil
	c.began = time.Time{}
}
