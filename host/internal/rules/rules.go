// Package rules holds what a user has said outright, in a word list or a correction, and makes it
// overrule a discriminator. Counts alone cannot: they move a word by about a logit, against margins of ten.
package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/wordlist"
)

// Rules are stored in a model's manifest. A nil value has none. Of rules that overlap, a corrected sentence
// wins over a corrected phrase, and that over the list.
type Rules struct {
	Words []Word `json:"words,omitempty"`
	// Phrases gives a corrected phrase's type, or "" for no event, by its neighbours or for [anywhere].
	Phrases map[string]map[string]string `json:"phrases,omitempty"`
	// Sentences gives all the triggers of each corrected sentence, by a hash of its words.
	Sentences map[string][]Span `json:"sentences,omitempty"`

	indexing sync.Once
	list     *wordlist.List
	words    map[string]Word  // by phrase
	lengths  map[string][]int // of the corrected phrases, by their first word, in rising order
}

// A Span is a stretch of a sentence's tokens, with its type or "" for no event.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Type  string `json:"type"`
}

// A Source says where a rule comes from.
type Source string

// The sources.
const (
	WordList   Source = "word_list"
	Correction Source = "correction"
)

// Apply returns a sentence's triggers as the rules make them. The sources are nil if no rule applies.
// Otherwise they give that of the last rule for each token, or "".
func (r *Rules) Apply(
	types core.Types, tokens []core.Token, found []core.TokenSpan,
) (spans []core.TokenSpan, sources []Source) {
	if r == nil {
		return found, nil
	}
	r.indexing.Do(r.index)
	o := outcome{types: types, tokens: len(tokens), spans: found}
	if all, corrected := r.sentence(tokens); corrected {
		o.replace(all)
		return o.spans, o.sources
	}
	o.impose(r.listed(tokens), WordList)
	o.impose(r.corrected(tokens), Correction)
	return o.spans, o.sources
}

func (r *Rules) index() {
	r.indexWords()
	r.indexPhrases()
}

// An outcome is a sentence's triggers while rules are applied to them.
type outcome struct {
	types   core.Types
	tokens  int
	spans   []core.TokenSpan
	sources []Source
}

// certain returns a ruled span as a trigger. Its Type is 0 for no event.
func (o *outcome) certain(s Span) core.TokenSpan {
	span := core.TokenSpan{Start: s.Start, End: s.End, Score: 1}
	if index, isType := slices.BinarySearch(o.types, s.Type); isType {
		span.Type = index + 1
	}
	return span
}

func (o *outcome) note(start, end int, source Source) {
	if o.sources == nil {
		o.sources = make([]Source, o.tokens)
	}
	for token := start; token < end; token++ {
		o.sources[token] = source
	}
}

// replace puts the spans in place of all that were found. One that was found too keeps its score.
func (o *outcome) replace(all []Span) {
	found := o.spans
	o.spans = nil
	o.note(0, o.tokens, Correction)
	for _, s := range all {
		ruled := o.certain(s)
		if i := slices.IndexFunc(found, func(f core.TokenSpan) bool { return same(f, ruled) }); i >= 0 {
			ruled = found[i]
		}
		if ruled.Type != 0 && 0 <= s.Start && s.Start < s.End && s.End <= o.tokens { // a manifest can be edited
			o.spans = append(o.spans, ruled)
		}
	}
}

// impose makes each span a trigger, unless one of its type covers it already. A span of no event
// removes the triggers within it. The spans are in order, and do not overlap.
func (o *outcome) impose(all []Span, source Source) {
	if len(all) == 0 {
		return
	}
	at := make([][]int, o.tokens) // for each token, the indices of the triggers that have it
	for i, f := range o.spans {
		for token := f.Start; token < f.End; token++ {
			at[token] = append(at[token], i)
		}
	}
	removed := make([]bool, len(o.spans))
	var spans []core.TokenSpan
	for _, s := range all {
		ruled := o.certain(s)
		agrees := func(i int) bool { return o.spans[i].Type == ruled.Type && covers(o.spans[i], ruled) }
		if slices.ContainsFunc(at[s.Start], agrees) {
			continue
		}
		o.note(s.Start, s.End, source)
		for _, i := range slices.Concat(at[s.Start:s.End]...) {
			if f := o.spans[i]; ruled.Type != 0 || covers(ruled, f) {
				removed[i] = true
				o.note(f.Start, f.End, source)
			}
		}
		if ruled.Type != 0 {
			spans = append(spans, ruled)
		}
	}
	for i, f := range o.spans {
		if !removed[i] {
			spans = append(spans, f)
		}
	}
	slices.SortStableFunc(spans, func(a, b core.TokenSpan) int { return cmp.Compare(a.Start, b.Start) })
	o.spans = spans
}

func covers(outer, inner core.TokenSpan) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

func same(a, b core.TokenSpan) bool { return a.Start == b.Start && a.End == b.End && a.Type == b.Type }

// contradicts reports whether a labelled sentence is known to differ from a span.
func contradicts(types core.Types, s *core.Sentence, span Span) bool {
	if s.Ignores(span.Start) {
		return false
	}
	if span.Type == "" {
		isEvent := func(label core.Label) bool { return label != core.Outside }
		return slices.ContainsFunc(s.Labels[span.Start:span.End], isEvent)
	}
	return !slices.ContainsFunc(s.Targets, func(t core.TokenSpan) bool {
		return t.Start == span.Start && t.End == span.End && types[t.Type-1] == span.Type
	})
}
