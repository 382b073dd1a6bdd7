//go:build peers

package host

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

var pythonPlugins = []string{"middle", "neighbours", "run-length", "endings", "linear", "words"}

// installPython makes a plugin folder in which each name runs the program, with the name as its argument.
func installPython(t *testing.T, program string, names ...string) {
	dir := t.TempDir()
	sdk := must(filepath.Abs("../sdk/python"))(t)
	program = must(filepath.Abs(program))(t)
	for _, name := range names {
		script := fmt.Appendf(nil, "#!/bin/sh\nPYTHONPATH=%q exec %q -B %q %s\n", sdk, peer.Python(), program, name)
		check(t, os.WriteFile(filepath.Join(dir, ExecutablePrefix+name), script, 0o777))
	}
	t.Setenv("EVOKE_PLUGINS", dir)
}

func TestPythonPluginsCanUseTheWholeContract(t *testing.T) {
	installPython(t, "testdata/python/plugins.py", pythonPlugins...)
	h := inProcess()
	defer func() { check(t, h.Close()) }()
	for _, name := range pythonPlugins {
		check(t, h.Test(t.Context(), name, nil, func(r TestResult) {
			if r.Err != nil || r.Note != "" {
				t.Errorf("%s: %s: %v %s", name, r.Check, r.Err, r.Note)
			}
		}))
	}
}

func TestAPythonPluginReadsTheSentenceBefore(t *testing.T) {
	installPython(t, "testdata/python/plugins.py", "neighbours")
	train := slices.Repeat([]core.Document{marked("War came. He [fell|Die]."), marked("Ice came. He fell.")}, 10)
	m := modelFrom(t, "extractor = [{plugin = 'neighbours'}]\ndiscriminator = {plugin = 'crf'}", train)
	if got := found(t, m, "Ice came. He fell. War came. He fell."); got != "fell|Die" {
		t.Errorf("got %q", got)
	}
}

// TestAChainOfProcessesEqualsPyTorch takes steps of plain gradient descent, so the weights show the gradients.
func TestAChainOfProcessesEqualsPyTorch(t *testing.T) {
	installPython(t, "testdata/python/plugins.py", "middle")
	encoder := fmt.Sprintf("{plugin = 'dmbert', model = %q, pooling = 'none', dropout = 0}", tiny.Path("bert"))
	const recurrent = "{plugin = 'rnn', hidden = 5, dropout = 0, input = [%q]}"
	for name, extractors := range map[string]string{
		"in Go":       fmt.Sprintf(recurrent, "dmbert"),
		"with Python": "{plugin = 'middle', input = ['dmbert']}, " + fmt.Sprintf(recurrent, "middle"),
	} {
		t.Run(name, func(t *testing.T) {
			const text = "extractor = [%s, %s]\ndiscriminator.plugin = 'crf'"
			chainEqualsPyTorch(t, fmt.Sprintf(text, encoder, extractors))
		})
	}
}

func chainEqualsPyTorch(t *testing.T, pipelineText string) {
	const rate = 0.5
	ctx := t.Context()
	types := core.Types{"Attack", "Die"}
	doc := marked("Rebels [attacked|Attack] the town and two men [died|Die]. Go. They [opened fire|Attack] again. " +
		"The fire [killed|Die] two men, they said. Two [passed away|Die]. The men opened the town.")
	sentences := runtime.Split(nil, doc, 0)
	types.Encode(sentences, doc.Triggers)

	plan := must(pipelineOf(t, pipelineText))(t)
	running := must(withProcesses(t).start(ctx, plan, runtime.Setup{Types: types}))(t)
	defer func() { check(t, running.Close()) }()
	check(t, running.Fit(ctx, runtime.Data{Sentences: sentences}, 1))
	before := t.TempDir()
	check(t, runtime.Save(ctx, running.Stages, before))
	var losses []float64
	var batches [][]map[string]any
	for _, batch := range [][]core.Sentence{sentences[:3], sentences[3:], sentences} {
		losses = append(losses, must(running.Gradients(ctx, &core.Batch{Sentences: batch, Training: true}))(t).Loss)
		check(t, running.Step(ctx, core.Step{Plain: true, Rate: rate, Scale: 1}))
		batches = append(batches, forPyTorch(batch))
	}
	after := t.TempDir()
	check(t, runtime.Save(ctx, running.Stages, after))

	var want struct {
		Losses  []float64
		Weights map[string]struct{ Moved, Differs float64 }
	}
	peer.Run(t, map[string]any{"rate": rate, "batches": batches}, &want, "chain.py", before, after)
	if !slices.EqualFunc(losses, want.Losses, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
		t.Errorf("the losses are %v, and PyTorch's %v", losses, want.Losses)
	}
	moved := map[string]bool{}
	for name, w := range want.Weights {
		if w.Differs > 1e-3*w.Moved+1e-6 {
			t.Errorf("%s has moved by %g in PyTorch, and differs by %g", name, w.Moved, w.Differs)
		}
		if owner, _, _ := strings.Cut(name, "."); w.Moved > 1e-3 {
			moved[owner] = true
		}
	}
	if len(moved) != len(running.Stages) {
		t.Errorf("only the weights of %v have moved", moved)
	}
}

func forPyTorch(sentences []core.Sentence) (records []map[string]any) {
	for _, s := range sentences {
		var words []string
		for _, token := range s.Tokens {
			words = append(words, token.Text)
		}
		records = append(records, map[string]any{"words": words, "labels": s.Labels})
	}
	return records
}
