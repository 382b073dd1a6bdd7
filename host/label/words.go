package label

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/core/wordlist"
)

// readWords joins the user's list with the words that were added on the page, and finds them in the pool.
func (s *Session) readWords() error {
	rows := slices.Clone(s.givenWords)
	s.addedWords = nil
	if _, missing := os.Stat(s.folder.path(addedFile)); missing == nil {
		added, err := corpus.WordList(s.folder.path(addedFile))
		if err != nil {
			return err
		}
		s.addedWords = added
		rows = append(rows, added...)
	}
	entries := wordlist.Entries(rows, nil)
	s.list = wordlist.New(entries)
	for _, sentence := range s.pool {
		sentence.listed = s.findListed(sentence.Text, sentence.tokens)
	}
	s.findCues()
	s.addTypes(wordlist.TypesOf(entries))
	return s.folder.write(wordsFile, csvOf(rows))
}

// addTypes keeps the order of those that there are, since the page gives each a key by its place.
func (s *Session) addTypes(types core.Types) {
	for _, name := range types {
		if !slices.Contains(s.types, name) {
			s.types = append(s.types, name)
		}
	}
}

func (s *Session) findListed(text string, tokens []core.Token) []core.Trigger {
	d := core.Document{Text: text}
	for _, m := range s.list.Find(tokens) {
		if m.Type != "" {
			t := core.Trigger{Start: tokens[m.Start].Start, End: tokens[m.End-1].End, Type: m.Type}
			d.Triggers = append(d.Triggers, t)
		}
	}
	d.Tidy()
	return d.Triggers
}

func csvOf(rows []corpus.ListedWord) []byte {
	records := [][]string{{"word", "type", "count"}}
	for _, row := range rows {
		eventType := corpus.NoEvent
		for _, t := range row.Document.Triggers {
			eventType = t.Type
		}
		records = append(records, []string{row.Document.Text, eventType, strconv.Itoa(row.Count)})
	}
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(records) // a buffer takes all
	return file.Bytes()
}

// A Word is a word or phrase with its type.
type Word struct {
	Word string `json:"word"`
	Type string `json:"type"`
}

// listable matches what a spreadsheet would not take for a formula.
var listable = regexp.MustCompile(`^[\pL\pN]\PC{0,199}$`)

// AddWord adds a row to the list. Its type may be a new one. The user's own file is not changed.
func (s *Session) AddWord(w Word) error {
	w = Word{strings.Join(strings.Fields(w.Word), " "), strings.TrimSpace(w.Type)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !listable.MatchString(w.Word) || !listable.MatchString(w.Type) && !slices.Contains(s.types, w.Type) {
		const rule = "a word and a new type start with a letter or a digit, and have at most 200 characters"
		return Refusal{errors.New(rule)}
	}
	if i := slices.IndexFunc(s.types, func(name string) bool { return strings.EqualFold(name, w.Type) }); i >= 0 {
		w.Type = s.types[i]
	}
	row := corpus.ListedWord{Document: core.Document{Text: w.Word}, Count: corpus.ListedCount}
	if !strings.EqualFold(w.Type, corpus.NoEvent) {
		row.Document.Triggers = []core.Trigger{{Type: w.Type}}
	}
	rows := slices.DeleteFunc(slices.Clone(s.addedWords), func(r corpus.ListedWord) bool {
		return strings.EqualFold(r.Document.Text, w.Word)
	})
	if err := s.folder.write(addedFile, csvOf(append(rows, row))); err != nil {
		return err
	}
	before := map[*sentence]int{}
	for _, sentence := range s.scanned {
		if sentence.scanned {
			before[sentence] = len(sentence.listed)
		}
	}
	err := s.readWords()
	for sentence, listed := range before { // the model does not know the word yet
		sentence.scanned = len(sentence.listed) == listed
	}
	return err
}

// A Proposal is a word that the list lacks.
type Proposal struct {
	Word
	// Marked counts the answers that have it as a trigger, and Predicted the unread sentences where the model has.
	Marked    int `json:"marked"`
	Predicted int `json:"predicted"`
}

// proposals returns the words that are most worth adding. The random sample has no part in that.
func (s *Session) proposals() []Proposal {
	const shown, markWeight, leastWeight = 6, 5, 3
	found := map[Word]Proposal{}
	add := func(triggers []core.Trigger, marked, predicted int) {
		for _, t := range triggers {
			w := Word{wordOf(t), t.Type}
			found[w] = Proposal{w, found[w].Marked + marked, found[w].Predicted + predicted}
		}
	}
	for _, d := range s.folder.documents(trainFile) {
		add(d.Triggers, 1, 0)
	}
	for _, sentence := range s.scanned {
		if !sentence.answered && !sentence.isAside() {
			add(sentence.predicted, 0, 1)
		}
	}
	weight := func(p Proposal) int { return markWeight*p.Marked + p.Predicted }
	ranked := slices.SortedFunc(maps.Values(found), func(a, b Proposal) int {
		return cmp.Or(weight(b)-weight(a), cmp.Compare(a.Word.Word, b.Word.Word), cmp.Compare(a.Type, b.Type))
	})
	proposals := []Proposal{}
	for _, p := range ranked {
		if len(proposals) == shown || weight(p) < leastWeight {
			break
		}
		if listable.MatchString(p.Word.Word) && s.list.Find(segment.Tokens(core.Document{Text: p.Word.Word})) == nil {
			proposals = append(proposals, p)
		}
	}
	return proposals
}
