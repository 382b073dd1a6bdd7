// Package wordlist finds the words and phrases of a list in text, in any letter case. In English it
// also finds their inflections and derived nouns: "die" matches "died", "dying" and "deaths".
package wordlist

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
)

// An Entry is a row of a list.
type Entry struct {
	// Phrase is as [core.Phrase] spells it.
	Phrase string `json:"phrase"`
	// Type is empty for no event.
	Type string `json:"type"`
	// Count is how many occurrences the row stands for.
	Count int `json:"count"`
}

// Entries splits the rows of a list by the conventions of the text that they will be found in.
func Entries(rows []corpus.ListedWord, conventions *segment.Conventions) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{Phrase: Split(row.Document.Text, conventions), Count: row.Count}
		for _, t := range row.Document.Triggers {
			entries[i].Type = t.Type
		}
	}
	return entries
}

// Split returns the [core.Phrase] of a text.
func Split(text string, conventions *segment.Conventions) string {
	var tokens []core.Token
	for s := range conventions.All(core.Document{Text: text, Layout: core.Lines}) {
		tokens = append(tokens, s.Tokens...)
	}
	return core.Phrase(tokens)
}

// A List finds its entries in sentences. Many goroutines may use it at once.
type List struct {
	entries []Entry
	root    node
	// ofHomograph holds the entries that a word matches only as it is spelt.
	ofHomograph map[string][]Entry

	mu    sync.Mutex
	stems map[string]string // of the words met lately
}

// A node stands for a sequence of stems.
type node struct {
	next    map[string]*node
	entries []Entry
	derived []Entry // those of which it is only a relative
}

func (n *node) child(stem string) *node {
	if n.next == nil {
		n.next = map[string]*node{}
	}
	if n.next[stem] == nil {
		n.next[stem] = &node{}
	}
	return n.next[stem]
}

// New makes a list. Entries with the same phrase and type add up.
func New(entries []Entry) *List {
	l := &List{entries: merged(entries), ofHomograph: map[string][]Entry{}, stems: map[string]string{}}
	for _, e := range l.entries {
		n := &l.root
		words := strings.Fields(e.Phrase)
		for _, word := range words {
			n = n.child(stem(word))
		}
		n.entries = append(n.entries, e)
		if len(words) == 1 && e.Type != "" {
			l.addRelatives(e)
		}
	}
	return l
}

func merged(entries []Entry) (distinct []Entry) {
	places := map[[2]string]int{}
	for _, e := range entries {
		if i, repeated := places[[2]string{e.Phrase, e.Type}]; repeated {
			distinct[i].Count += e.Count
			continue
		}
		places[[2]string{e.Phrase, e.Type}] = len(distinct)
		distinct = append(distinct, e)
	}
	return distinct
}

func (l *List) addRelatives(e Entry) {
	for _, relative := range relatives(e.Phrase) {
		if n := l.root.child(stem(relative)); !slices.Contains(n.derived, e) {
			n.derived = append(n.derived, e)
		}
	}
	if form, has := homographs[stem(e.Phrase)]; has {
		l.ofHomograph[form] = append(l.ofHomograph[form], e)
	}
}

// Entries returns the list's distinct entries.
func (l *List) Entries() []Entry { return slices.Clone(l.entries) }

// TypesOf returns the event types of some entries.
func TypesOf(entries []Entry) (types core.Types) {
	for _, e := range entries {
		if e.Type != "" {
			types = append(types, e.Type)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// A Match is a stretch of a sentence that an entry names.
type Match struct {
	// Start and End count tokens from 0, and End is excluded.
	Start, End int
	// Entry is the one that is spelt most like the text. Of several, it has the highest count.
	Entry
}

// Find returns a sentence's matches from left to right, each the longest that starts there.
// An entry for no event matches only as it is spelt. It also keeps other entries from its longer forms.
func (l *List) Find(tokens []core.Token) (matches []Match) {
	stems := l.stemsOf(tokens)
	for start := 0; start < len(tokens); {
		end, entries := l.longest(tokens, stems, start)
		if entries == nil {
			end, entries = start+1, l.ofHomograph[strings.ToLower(tokens[start].Text)]
		}
		if entries != nil {
			text := core.Phrase(tokens[start:end])
			if e := nearest(entries, text); e.Type != "" || e.Phrase == text {
				matches = append(matches, Match{start, end, e})
			}
		}
		start = end
	}
	return matches
}

func (l *List) longest(tokens []core.Token, stems []string, start int) (end int, entries []Entry) {
	n := &l.root
	for i := start; i < len(stems) && n.next[stems[i]] != nil; i++ {
		n = n.next[stems[i]]
		if own := applicable(n.entries, tokens[start:i+1]); own != nil {
			end, entries = i+1, own
		} else if n.derived != nil {
			end, entries = i+1, n.derived
		}
	}
	return end, entries
}

// applicable leaves out the entries for no event that the text does not start with.
func applicable(entries []Entry, text []core.Token) (kept []Entry) {
	for _, e := range entries {
		if e.Type != "" || strings.HasPrefix(core.Phrase(text), e.Phrase) {
			kept = append(kept, e)
		}
	}
	return kept
}

func nearest(entries []Entry, text string) Entry {
	return slices.MinFunc(entries, func(a, b Entry) int {
		return cmp.Or(distance(a.Phrase, text)-distance(b.Phrase, text), b.Count-a.Count, cmp.Compare(a.Type, b.Type))
	})
}

// distance counts the bytes of two strings that follow their common start.
func distance(a, b string) int {
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	return len(a) + len(b) - 2*common
}

func (l *List) stemsOf(tokens []core.Token) []string {
	const mostRemembered = 200_000
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.stems) > mostRemembered {
		clear(l.stems)
	}
	stems := make([]string, len(tokens))
	for i, token := range tokens {
		known, remembered := l.stems[token.Text]
		if !remembered {
			word := strings.Clone(token.Text) // else the map would keep its whole document
			known = stem(strings.ToLower(word))
			l.stems[word] = known
		}
		stems[i] = known
	}
	return stems
}

// Keep returns the tidy triggers that overlap a match in one of the sentences. Each gets the span and the type
// of its match, and the triggers of one phrase become one when they are tidied again.
func (l *List) Keep(triggers []core.Trigger, sentences []core.Sentence) (kept []core.Trigger) {
	for _, s := range sentences {
		for _, m := range l.Find(s.Tokens) {
			span := core.Span{Start: s.Tokens[m.Start].Start, End: s.Tokens[m.End-1].End}
			for len(triggers) > 0 && triggers[0].End <= span.Start {
				triggers = triggers[1:]
			}
			for _, t := range triggers {
				if m.Type == "" || t.Start >= span.End {
					break
				}
				if t.End > span.Start {
					t.Start, t.End, t.Type = span.Start, span.End, m.Type
					kept = append(kept, t)
				}
			}
		}
	}
	return kept
}
