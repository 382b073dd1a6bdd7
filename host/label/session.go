// Package label lets one person label texts quickly. It chooses the sentences that should teach most, suggests
// their triggers, keeps each answer on the disk, and trains models on the answers and a word list.
package label

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/wordlist"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// Options say what to label, and how to learn from it.
type Options struct {
	Texts []core.Document
	// Words is the path of the word list, and Out that of the session's folder.
	Words, Out string
	// Pipeline is what is trained. From, if set, is the model whose encoder it starts from.
	Pipeline *pipeline.Pipeline
	From     string
	// Seed decides the random sample and the training.
	Seed uint64
}

// A Refusal is an error in what the person asked for.
type Refusal struct{ error }

// A Session is the labelling of some texts. Many goroutines may use it at once.
type Session struct {
	host    *host.Host
	options Options
	due     chan struct{} // has a token when a model should be trained

	mu      sync.Mutex
	folder  *folder
	pool    []*sentence
	byKey   map[uint64]*sentence
	scanned []*sentence // those that the latest model has read
	current *Question   // nil until it is chosen

	givenWords, addedWords []corpus.ListedWord
	list                   *wordlist.List
	types                  []string

	rounds   []round
	training Training
	tried    int // the number of labelled sentences when training last began
}

// Open starts a session, or goes on with the one in the folder. Close it when done.
func Open(ctx context.Context, h *host.Host, options Options) (_ *Session, err error) {
	s := &Session{
		host: h, options: options, due: make(chan struct{}, 1), byKey: map[uint64]*sentence{},
	}
	if s.givenWords, err = corpus.WordList(options.Words); err != nil {
		return nil, err
	}
	if s.pool = poolOf(options.Texts, options.Seed); len(s.pool) == 0 {
		return nil, errors.New("the texts have no sentences; see how they are read with: evoke convert PATH --to text")
	}
	if len(core.TypesOf(options.Texts)) > 0 {
		core.Say(ctx, "the texts have triggers of their own, which are neither shown nor used")
	}
	if s.folder, err = openFolder(ctx, options.Out); err != nil {
		return nil, err
	}
	if err := s.resume(); err != nil {
		return nil, errors.Join(err, s.folder.lock.Unlock())
	}
	return s, nil
}

func (s *Session) resume() error {
	for _, sentence := range s.pool {
		s.byKey[sentence.key] = sentence
	}
	for _, a := range s.folder.answers {
		if sentence := s.byKey[keyOf(a.Text, s.options.Seed)]; sentence != nil {
			sentence.answered = true
		}
	}
	if err := s.readWords(); err != nil {
		return err
	}
	s.addTypes(core.TypesOf(slices.Concat(s.folder.documents(trainFile), s.folder.documents(devFile))))
	s.readCurve()
	s.askForTrainingIfDue()
	return s.writeUnread()
}

// writeUnread stores the sentences that nobody has answered, without the field that would call them labelled.
func (s *Session) writeUnread() error {
	var unread []core.Document
	for _, sentence := range s.pool {
		if !sentence.answered {
			unread = append(unread, sentence.record())
		}
	}
	lines, err := corpus.Encode("jsonl", unread...)
	if err != nil {
		return err
	}
	return s.folder.write(unreadFile, lines)
}

// Close ends the session. Training must have ended.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.writeUnread(), s.folder.lock.Unlock())
}

// A Mark is a trigger in a question's words. End is excluded.
type Mark struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Type  string `json:"type"`
}

// A Question is a sentence to label.
type Question struct {
	Key    string `json:"key"`
	Reason Reason `json:"reason"`
	// Document is the id of the sentence's document. Before and After are its neighbours there.
	Document string `json:"document"`
	Before   string `json:"before"`
	After    string `json:"after"`
	// Words holds the tokens, and Gaps the text before each. Spans are their places in the document.
	Words []string    `json:"words"`
	Gaps  []string    `json:"gaps"`
	Spans []core.Span `json:"-"`
	// Marks are the suggestions or, after an undo, the answer that was given.
	Marks []Mark `json:"marks"`
}

func questionOf(s *sentence, triggers []core.Trigger) *Question {
	q := &Question{
		Key: strconv.FormatUint(s.key, 16), Reason: s.reason(),
		Document: s.source, Before: s.before, After: s.after, Marks: []Mark{},
	}
	text := core.NewTextIndex(s.Text)
	end := 0
	for _, token := range s.tokens {
		q.Words = append(q.Words, text.Slice(token.Start, token.End))
		q.Gaps = append(q.Gaps, text.Slice(end, token.Start))
		q.Spans = append(q.Spans, core.Span{Start: s.start + token.Start, End: s.start + token.End})
		end = token.End
	}
	words := core.Sentence{Tokens: s.tokens}
	for _, t := range triggers {
		start, end := words.Touched(core.Span{Start: t.Start, End: t.End})
		if start < end && (len(q.Marks) == 0 || q.Marks[len(q.Marks)-1].End <= start) {
			q.Marks = append(q.Marks, Mark{start, end, t.Type})
		}
	}
	return q
}

// Next returns the sentence to label, which stays the same until it is answered. It is nil once all have been.
func (s *Session) Next() *Question {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		if sentence := s.choose(); sentence != nil {
			s.current = questionOf(sentence, sentence.suggestions())
		}
	}
	return s.current
}

// open returns the sentence of a question, unless that has been answered.
func (s *Session) open(question string) (*sentence, error) {
	key, _ := strconv.ParseUint(question, 16, 64) // then there is no such sentence
	switch {
	case s.byKey[key] == nil:
		return nil, Refusal{errors.New("the texts have no such sentence; reload the page")}
	case s.byKey[key].answered:
		return nil, Refusal{errors.New("this sentence has been answered already, perhaps in another tab")}
	}
	return s.byKey[key], nil
}

// Answer records all the triggers of a question's sentence. It returns once they are on the disk.
func (s *Session) Answer(key string, marks []Mark) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sentence, err := s.open(key)
	if err != nil {
		return err
	}
	d := sentence.record()
	d.Unlabelled = false
	for _, m := range marks {
		if m.Start < 0 || m.End <= m.Start || m.End > len(sentence.tokens) || !slices.Contains(s.types, m.Type) {
			return Refusal{fmt.Errorf("words %d to %d cannot be a trigger of the type %.60q", m.Start, m.End, m.Type)}
		}
		t := core.Trigger{Start: sentence.tokens[m.Start].Start, End: sentence.tokens[m.End-1].End, Type: m.Type}
		d.Triggers = append(d.Triggers, t)
	}
	d.Tidy()
	if sentence.isAside() {
		return s.record(sentence, d, devFile)
	}
	return s.record(sentence, d, trainFile)
}

// Skip leaves a question's sentence unlabelled, and does not ask about it again.
func (s *Session) Skip(key string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sentence, err := s.open(key)
	if err != nil {
		return err
	}
	return s.record(sentence, sentence.record(), skippedFile)
}

func (s *Session) record(sentence *sentence, d core.Document, file string) error {
	if err := s.folder.add(d, file); err != nil {
		return err
	}
	sentence.setAnswered(true)
	s.current = nil
	s.askForTrainingIfDue()
	return nil
}

// Undo takes the latest answer back, and makes its sentence the next.
func (s *Session) Undo() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.folder.answers) == 0 {
		return Refusal{errors.New("there is no answer to undo")}
	}
	last := s.folder.answers[len(s.folder.answers)-1]
	sentence := s.byKey[keyOf(last.Text, s.options.Seed)]
	if sentence == nil || sentence.Text != last.Text {
		return Refusal{fmt.Errorf("the latest answer is not from these texts; change it in %s", last.file)}
	}
	if err := s.folder.removeLast(); err != nil {
		return err
	}
	sentence.setAnswered(false)
	if s.current = questionOf(sentence, last.Triggers); last.Unlabelled {
		s.current = questionOf(sentence, sentence.suggestions())
	}
	return nil
}
