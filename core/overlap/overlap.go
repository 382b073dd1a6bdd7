// Package overlap finds text that two splits of a corpus share, and near-duplicates within one.
//
// Texts are compared by their letters and digits alone, so tokenization, case, spacing,
// punctuation and accents do not matter. A sentence is shared if the other split has it, or
// has three quarters of it in one place. A document is shared if more than half of its text is
// in shared sentences. Time and memory grow linearly with the text.
//
// A command calls [Check] on what it scores and what it learns from, stops on the error,
// and otherwise tells any overlap that was [Result.Found]:
//
//	result, err := overlap.Check(overlap.Split{"dev", dev}, overlap.Split{"train", train})
package overlap

import (
	"fmt"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
)

// A Split is a named set of documents. The name is as it should stand in a sentence,
// such as "dev" or "extra_corpus".
type Split struct {
	Name      string
	Documents []core.Document
}

// A Result says how much of one split is also in another. It holds none of their text,
// so it can be stored as JSON and published whatever the corpus's licence.
type Result struct {
	Split string `json:"split"`
	Other string `json:"also_in"`
	// Documents and Sentences count those of Split. Short stock sentences count as shared
	// only in a shared document, or if the split is mostly shared.
	Documents Count `json:"documents"`
	Sentences Count `json:"sentences"`
	// Share is the part of Split's text that is in shared sentences, from 0 to 1.
	// OtherShare is the same for Other.
	Share      float64 `json:"share"`
	OtherShare float64 `json:"other_share"`
	// Example is the id of the document of Split with the longest shared sentence.
	Example string `json:"example_id,omitempty"`
	// Longest is that sentence.
	Longest string `json:"-"`

	size int // of Split's normalized text
}

// A Count counts documents or sentences.
type Count struct {
	All    int `json:"all"`
	Shared int `json:"shared"`
	// Exact counts the shared ones that have the very same letters and digits. The rest are near-duplicates.
	Exact int `json:"exact"`
}

func (c *Count) add(exact bool) {
	c.Shared++
	if exact {
		c.Exact++
	}
}

// Check is [Measure] with [Result.Err].
func Check(split, other Split) (Result, error) {
	r := Measure(split, other)
	return r, r.Err()
}

// Measure finds how much of a split, such as the test set, is also in another, such as the training set.
func Measure(split, other Split) Result { return Prepare(split).Measure(Prepare(other)) }

// A Prepared is a split that is ready for several comparisons, which then share the work of reading it.
type Prepared struct {
	split Split
	texts []text
	index func() *index
}

// Prepare reads a split.
func Prepare(split Split) *Prepared {
	texts := textsOf(split.Documents)
	return &Prepared{split: split, texts: texts, index: sync.OnceValue(func() *index { return newIndex(texts) })}
}

// Measure is like the function [Measure].
func (p *Prepared) Measure(other *Prepared) Result {
	r := measure(p.split, p.texts, other.index())
	r.Other = other.split.Name
	if r.Found() {
		r.OtherShare = measure(other.split, other.texts, p.index()).Share
	}
	return r
}

// Sum adds up the results for disjoint parts of a split, such as the test sets of folds.
// Its OtherShare is the largest of theirs.
func Sum(parts ...Result) Result {
	var sum Result
	shared := 0.0
	for _, r := range parts {
		sum.Split, sum.Other = r.Split, r.Other
		sum.Documents = sum.Documents.plus(r.Documents)
		sum.Sentences = sum.Sentences.plus(r.Sentences)
		sum.OtherShare = max(sum.OtherShare, r.OtherShare)
		sum.size += r.size
		shared += r.Share * float64(r.size)
		if len(r.Longest) > len(sum.Longest) {
			sum.Example, sum.Longest = r.Example, r.Longest
		}
	}
	sum.Share = shared / float64(max(1, sum.size))
	return sum
}

func (c Count) plus(other Count) Count {
	return Count{c.All + other.All, c.Shared + other.Shared, c.Exact + other.Exact}
}

// Found reports whether the splits share anything.
func (r Result) Found() bool { return r.Sentences.Shared > 0 }

// Mostly reports whether more than half of either split is in the other.
func (r Result) Mostly() bool { return max(r.Share, r.OtherShare) > 0.5 }

// Err returns an [*Error] if either split is mostly in the other, and nil for a smaller overlap.
func (r Result) Err() error {
	if r.Mostly() {
		return &Error{r}
	}
	return nil
}

// String tells the result in a sentence, without a full stop.
func (r Result) String() string {
	if !r.Found() {
		return fmt.Sprintf("%s shares no text with %s", r.Split, r.Other)
	}
	share := fmt.Sprintf("%.1f%%", 100*r.Share)
	if r.Share < 0.001 {
		share = "under 0.1%"
	}
	s := fmt.Sprintf("%s shares %d of its %s with %s (%s of its text)",
		r.Split, r.Sentences.Shared, plural(r.Sentences.All, "sentence"), r.Other, share)
	if near := r.Sentences.Shared - r.Sentences.Exact; near > 0 {
		s += ", counting " + plural(near, "near-duplicate")
	}
	if r.Documents.Shared > 0 {
		s += fmt.Sprintf("; that is all or most of %d of its %s",
			r.Documents.Shared, plural(r.Documents.All, "document"))
	}
	return s
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// An Error refuses splits of which one is mostly in the other.
type Error struct{ Result Result }

func (e *Error) Error() string {
	r := e.Result
	inner, outer := r.Split, r.Other
	if r.Share <= 0.5 {
		inner, outer = outer, inner
	}
	return fmt.Sprintf("most of %s is also in %s, so a score on %s would measure memory\n"+
		"  %s\n  for example, in %q: %.80q\n"+
		"  give splits that do not overlap; to make them: evoke split PATH --out DIR",
		inner, outer, r.Split, r, r.Example, r.Longest)
}

// Without returns the documents that are not shared with the others, in their order.
func Without(docs, others []core.Document) []core.Document {
	x := newIndex(textsOf(others))
	return slices.DeleteFunc(slices.Clone(docs), func(d core.Document) bool {
		t := textOf(d)
		return x.documents[t.normalized] || x.match(t).isShared(t)
	})
}

// A match holds the sentences of a document that an index has.
type match struct {
	sentences []sentence
	bytes     int // of them all
	longBytes int // of those that are no stock sentences
}

func (x *index) match(t text) match {
	var m match
	for _, s := range t.sentences {
		if !x.has(s.normalized) {
			continue
		}
		m.sentences = append(m.sentences, s)
		m.count(s)
	}
	return m
}

func (m *match) count(s sentence) {
	m.bytes += len(s.normalized)
	if len(s.normalized) >= stockLength {
		m.longBytes += len(s.normalized)
	}
}

// isShared reports whether most of the document was found, and more than a stock sentence or two.
func (m match) isShared(t text) bool {
	return 2*m.bytes > len(t.normalized) && (m.longBytes > 0 || m.bytes >= 2*stockLength)
}

func measure(split Split, texts []text, x *index) Result {
	r := Result{Split: split.Name}
	r.Documents.All = len(texts)
	matches := make([]match, len(texts))
	foundBytes := 0
	for i, t := range texts {
		matches[i] = x.match(t)
		r.Sentences.All += len(t.sentences)
		r.size += len(t.normalized)
		foundBytes += matches[i].bytes
	}
	isCopy := 2*foundBytes > r.size // then short sentences do not recur by chance

	sharedBytes, longestIn := 0, 0
	var longest sentence
	for i, t := range texts {
		m := matches[i]
		isShared := m.isShared(t) || isCopy && 2*m.bytes > len(t.normalized)
		if isShared {
			r.Documents.add(x.documents[t.normalized])
		}
		for _, s := range m.sentences {
			if len(s.normalized) < stockLength && !isShared && !isCopy {
				continue
			}
			r.Sentences.add(x.sentences[s.normalized] != nil)
			sharedBytes += len(s.normalized)
			if len(s.normalized) > len(longest.normalized) {
				longest, longestIn = s, i
			}
		}
	}
	if r.Found() {
		d := split.Documents[longestIn]
		r.Share = float64(sharedBytes) / float64(r.size)
		r.Example = d.ID
		r.Longest = string([]rune(d.Text)[longest.span.Start:longest.span.End])
	}
	return r
}
