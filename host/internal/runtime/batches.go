package runtime

import (
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// RunWords is about how many words a run has, for a pipeline that asks for context.
const RunWords = 100

// A Run is consecutive sentences of one document, which stay together in a batch.
type Run = []core.Sentence

// WordsIn counts the words of sentences.
func WordsIn(sentences []core.Sentence) int { return (&core.Batch{Sentences: sentences}).Words() }

// Split returns a document's sentences, each with its place.
func Split(conventions *segment.Conventions, doc core.Document, number int) []core.Sentence {
	return slices.Collect(sentencesOf(conventions, []core.Document{doc}, number))
}

// sentencesOf splits documents as their sentences are needed. The documents are numbered from first.
func sentencesOf(conventions *segment.Conventions, docs []core.Document, first int) iter.Seq[core.Sentence] {
	return func(yield func(core.Sentence) bool) {
		for i, doc := range docs {
			position := 0
			for s := range conventions.All(doc) {
				s.Document = first + i
				s.Position = position
				position++
				if !yield(s) {
					return
				}
			}
		}
	}
}

// Runs cuts sentences, which are in the order of their documents, into runs. Unless a stage asks for
// context, each sentence is a run. Otherwise the sentences are given their neighbours, and a run has
// at most RunWords words, or one sentence. A document's first has shift fewer, which moves all its edges.
func (p *Pipeline) Runs(sentences []core.Sentence, shift int) []Run {
	return slices.Collect(p.runs(slices.Values(sentences), shift))
}

func (p *Pipeline) runs(sentences iter.Seq[core.Sentence], shift int) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		var run Run
		room := 0
		for s := range sentences {
			continues := p.context && run != nil && link(&run[len(run)-1], &s)
			if continues && len(s.Tokens) <= room {
				run = append(run, s)
				room -= len(s.Tokens)
				continue
			}
			if run != nil && !yield(run) {
				return
			}
			run = Run{s}
			room = RunWords - len(s.Tokens)
			if !continues {
				room -= shift
			}
		}
		if run != nil {
			yield(run)
		}
	}
}

// link makes two sentences each other's neighbours, if one follows the other in their document.
func link(before, after *core.Sentence) bool {
	if before.Document != after.Document || before.Position+1 != after.Position {
		return false
	}
	before.After = after.Tokens
	after.Before = before.Tokens
	return true
}

// Batches groups runs into batches of as near to so many sentences as can be, and of at most so many
// words, but never less than one run.
func Batches(runs []Run, sentences, words int) iter.Seq[[]Run] {
	return func(yield func([]Run) bool) {
		for len(runs) > 0 {
			n := 0
			for sentencesLeft, wordsLeft := sentences, words; n < len(runs); n++ {
				sentencesLeft -= len(runs[n])
				wordsLeft -= WordsIn(runs[n])
				if n > 0 && (sentencesLeft < -len(runs[n])/2 || wordsLeft < 0) {
					break
				}
			}
			if !yield(runs[:n]) {
				return
			}
			runs = runs[n:]
		}
	}
}

// batchWords returns how many words go into one call outside training. Sparse features
// are so cheap that the calls themselves would be much of the time.
// With very many types, a batch is smaller, so that its scores stay within a few megabytes.
func (p *Pipeline) batchWords() int {
	const mostScores = 1 << 21
	words := 4096
	if p.gives(core.Dense) {
		words = min(words, 1024*runtime.GOMAXPROCS(0))
	}
	return min(words, mostScores/p.Types.Labels())
}

// TaggingBatches groups runs into batches for use outside training.
func (p *Pipeline) TaggingBatches(runs []Run) iter.Seq[*core.Batch] {
	return func(yield func(*core.Batch) bool) {
		for some := range Batches(runs, math.MaxInt, p.batchWords()) {
			if !yield(&core.Batch{Sentences: slices.Concat(some...)}) {
				return
			}
		}
	}
}

// inOrder cuts sentences into batches for use outside training. The batches hold copies of them.
func (p *Pipeline) inOrder(sentences []core.Sentence) iter.Seq[*core.Batch] {
	return p.TaggingBatches(p.Runs(sentences, 0))
}
