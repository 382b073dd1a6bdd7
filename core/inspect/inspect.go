// Package inspect describes a corpus, and the problems that it will give a tagger.
package inspect

import (
	"slices"
	"sort"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A Split is a named part of a corpus.
type Split = overlap.Split

// A Report describes splits, of which the first is taken as the training set.
type Report struct {
	Splits []*Summary `json:"splits"`
	// Shared has an entry for each pair of splits with sentences in common.
	Shared []Shared `json:"shared_sentences"`
	// TypesPerWord counts the words of the first split's triggers that have 1, 2, 3, and
	// 4 or more types there, Other included: Figure 2 of Li et al. (2021).
	TypesPerWord [4]int `json:"types_per_trigger_word"`
}

// A Summary describes one split.
type Summary struct {
	Name      string         `json:"name"`
	Documents int            `json:"documents"`
	Sentences int            `json:"sentences"`
	Words     int            `json:"words"`
	Triggers  int            `json:"triggers"`
	Types     map[string]int `json:"types"`
	// NearDuplicates counts the documents that repeat another of the split, or nearly.
	NearDuplicates int `json:"near_duplicate_documents"`

	// The triggers that B-I-O labels cannot express, by cause.
	PartOfWord      Finding `json:"part_of_a_word"`
	AcrossSentences Finding `json:"across_sentences"`
	Overlapping     Finding `json:"overlapping"`
	// Ceiling is the classification F1 of the labels that can, from 0 to 1.
	Ceiling float64 `json:"ceiling_f1"`

	EventSummary

	// The rest sets the split against the first. NewTypes are those that training lacks.
	NewTypes []string `json:"types_missing_from_training"`
	// NewTriggers have a text that is never a training trigger, and NewWords a word that
	// is nowhere in the training text. Both ignore case.
	NewTriggers Finding `json:"unseen_as_a_trigger"`
	NewWords    Finding `json:"unseen_as_a_word"`

	triggerTexts map[string]bool
	vocabulary   map[string]bool
}

// A Finding counts triggers or arguments, and keeps the first few.
type Finding struct {
	Count    int       `json:"count"`
	Examples []Example `json:"examples,omitempty"`
}

// An Example is the text of a trigger or an argument, and the id of its document.
type Example struct {
	Document string `json:"id"`
	Text     string `json:"text"`
}

func (f *Finding) add(d core.Document, text string) {
	f.Count++
	if len(f.Examples) < 3 {
		f.Examples = append(f.Examples, Example{d.ID, text})
	}
}

// Shared counts the sentences of a split that an earlier one has too, or nearly: see package overlap.
type Shared struct {
	Split     string `json:"split"`
	Earlier   string `json:"also_in"`
	Sentences int    `json:"sentences"`
	Longest   string `json:"longest"`
	// Overlap has the details.
	Overlap overlap.Result `json:"overlap"`
}

// Inspect describes the splits.
func Inspect(splits ...Split) *Report {
	r := &Report{Shared: []Shared{}}
	var prepared []*overlap.Prepared
	for _, split := range splits {
		s := &Summary{
			Name: split.Name, Documents: len(split.Documents), Types: map[string]int{}, NewTypes: []string{},
			triggerTexts: map[string]bool{}, vocabulary: map[string]bool{},
			EventSummary: EventSummary{Roles: map[string]int{}, Attributes: map[string]map[string]int{}},
		}
		r.Splits = append(r.Splits, s)
		s.addAll(split.Documents, r.Splits[0])
		own := overlap.Prepare(split)
		s.NearDuplicates = len(split.Documents) - len(own.Groups())
		for _, earlier := range prepared {
			if o := own.Measure(earlier); o.Found() {
				r.Shared = append(r.Shared, Shared{o.Split, o.Other, o.Sentences.Shared, o.Longest, o})
			}
		}
		prepared = append(prepared, own)
	}
	if len(splits) > 0 {
		r.TypesPerWord = Count(splits[0].Documents).Ambiguity()
	}
	return r
}

func (s *Summary) addAll(docs []core.Document, train *Summary) {
	types := core.TypesOf(docs)
	for _, d := range docs {
		s.add(d, types, train)
	}
	kept := s.Triggers - s.PartOfWord.Count - s.AcrossSentences.Count - s.Overlapping.Count
	s.Ceiling = score.Counts{Gold: s.Triggers, Predicted: kept, Correct: kept}.F1()
	for _, name := range types {
		if train.Types[name] == 0 {
			s.NewTypes = append(s.NewTypes, name)
		}
	}
	s.compareEvents(&train.EventSummary)
}

func (s *Summary) add(d core.Document, types core.Types, train *Summary) {
	sentences := segment.Sentences(d)
	lost := types.Encode(sentences, d.Triggers)
	var words [][]core.Token
	for _, sentence := range sentences {
		for _, token := range sentence.Tokens {
			s.vocabulary[strings.ToLower(token.Text)] = true
		}
		words = append(words, sentence.Tokens)
	}
	all := slices.Concat(words...)
	sentenceOf := func(word core.Token) int {
		return sort.Search(len(words), func(n int) bool { return words[n][0].Start > word.Start })
	}
	s.Sentences += len(sentences)
	s.Words += len(all)
	s.Triggers += len(d.Triggers)
	s.addEvents(d, sentences)
	for _, t := range lost {
		from, to := segment.Touched(all, t)
		switch {
		case from == to || all[from].Start != t.Start || all[to-1].End != t.End:
			s.PartOfWord.add(d, t.Text)
		case sentenceOf(all[from]) != sentenceOf(all[to-1]):
			s.AcrossSentences.add(d, t.Text)
		default:
			s.Overlapping.add(d, t.Text)
		}
	}
	for _, t := range d.Triggers {
		s.Types[t.Type]++
		s.triggerTexts[strings.ToLower(t.Text)] = true
		if !train.triggerTexts[strings.ToLower(t.Text)] {
			s.NewTriggers.add(d, t.Text)
		}
		from, to := segment.Touched(all, t)
		isNew := func(w core.Token) bool { return !train.vocabulary[strings.ToLower(w.Text)] }
		if slices.ContainsFunc(all[from:to], isNew) {
			s.NewWords.add(d, t.Text)
		}
	}
}
