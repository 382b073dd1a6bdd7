package label

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/plugins"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// truth gives the triggers of the texts. The list has only the first.
var truth = map[string]string{"died": "Die", "perished": "Die"}

// setUp returns 600 sentences, of which a tenth have "died" and a tenth "perished".
func setUp(t *testing.T) (*host.Host, Options) {
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	options := Options{Words: filepath.Join(t.TempDir(), "words.csv"), Out: t.TempDir(), Seed: 1}
	check(t, os.WriteFile(options.Words, []byte("word,type\ndie,Die\n"), 0o666))
	for i := range 300 {
		verb := []string{"died", "perished", "sang", "ate", "slept"}[i%5]
		text := fmt.Sprintf("Zoë saw 🔥 number %d. Then %d men %s there.", i, i, verb)
		options.Texts = append(options.Texts, core.Document{ID: fmt.Sprint(i), Text: text})
	}
	var err error
	options.Pipeline, err = h.Pipeline(t.Context(), "memorize")
	check(t, err)
	return h, options
}

func open(t *testing.T, h *host.Host, options Options) *Session {
	t.Helper()
	s, err := Open(t.Context(), h, options)
	check(t, err)
	return s
}

func answerTruly(t *testing.T, s *Session) *Question {
	t.Helper()
	q := s.Next()
	var marks []Mark
	for i, word := range q.Words {
		if truth[word] != "" {
			marks = append(marks, Mark{i, i + 1, truth[word]})
		}
	}
	check(t, s.Answer(q.Key, marks))
	return q
}

func read(t *testing.T, options Options, file string) []core.Document {
	t.Helper()
	docs, err := corpus.Read(t.Context(), corpus.Options{}, filepath.Join(options.Out, file))
	check(t, err)
	return docs
}

func TestTheLoopFollowsTheListAndLearnsWhatItLacks(t *testing.T) {
	h, options := setUp(t)
	s := open(t, h, options)
	reasons := map[Reason]int{}
	for range 200 {
		q := answerTruly(t, s)
		if reasons[q.Reason]++; q.Reason == Pointed && len(q.Marks) != 1 {
			t.Fatalf("%v has the suggestions %v", q.Words, q.Marks)
		}
		if s.IsDue() {
			check(t, s.Train(t.Context()))
		}
	}
	status := s.Status()
	first, last := status.Curve[0], status.Curve[len(status.Curve)-1]
	if reasons[Aside] != 40 || status.Aside != 40 || reasons[Pointed] < 70 || reasons[Exploring] < 20 {
		t.Errorf("the reasons were %v", reasons)
	}
	if len(status.Curve) != 5 || first.F1 >= 1 || last.F1 != 1 || last.Triggers != first.Triggers {
		t.Errorf("the curve is %+v", status.Curve)
	}
	if len(status.Proposals) != 1 || status.Proposals[0].Word != (Word{"perished", "Die"}) {
		t.Fatalf("it proposes %+v", status.Proposals)
	}
	check(t, s.AddWord(status.Proposals[0].Word))
	if status := s.Status(); len(status.Proposals) > 0 || status.Curve[0].F1 != 1 {
		t.Errorf("with the word added: %+v", status)
	}
	check(t, s.Close())

	train, dev, unread := read(t, options, trainFile), read(t, options, devFile), read(t, options, unreadFile)
	isLabelled := func(d core.Document) bool { return !d.Unlabelled }
	if len(train) != 160 || len(dev) != 40 || len(unread) != 400 || slices.ContainsFunc(unread, isLabelled) {
		t.Errorf("the files have %d, %d and %d records", len(train), len(dev), len(unread))
	}
	model, err := h.Load(t.Context(), filepath.Join(options.Out, ModelFolder))
	check(t, err)
	if trainedOn := model.Training().Data.Sentences; trainedOn != len(train) {
		t.Errorf("the model was trained on %d sentences", trainedOn)
	}
	check(t, model.Close())
}

func TestASessionGoesOnWhereItStoppedAndCanUndoThere(t *testing.T) {
	h, options := setUp(t)
	s := open(t, h, options)
	if _, err := Open(t.Context(), h, options); err == nil || !strings.Contains(err.Error(), "another evoke label") {
		t.Errorf("a second session: %v", err)
	}
	check(t, s.AddWord(Word{"sing", "Music"}))
	q := s.Next()
	own := []Mark{{0, 2, "Music"}}
	check(t, s.Answer(q.Key, own))
	if _, isRefusal := s.Answer(q.Key, nil).(Refusal); !isRefusal { //nolint:errorlint // it is not wrapped
		t.Error("a sentence was answered twice")
	}
	skipped := s.Next()
	check(t, s.Skip(skipped.Key))
	next := s.Next()
	check(t, s.Close())
	if docs := read(t, options, skippedFile); len(docs) != 1 || !docs[0].Unlabelled {
		t.Errorf("the skipped are %+v", docs)
	}

	s = open(t, h, options)
	if s.Next().Key != next.Key || !slices.Equal(s.Status().Types, []string{"Die", "Music"}) {
		t.Errorf("it goes on with %+v and %v", s.Next(), s.Status().Types)
	}
	check(t, s.Undo())
	if s.Next().Key != skipped.Key {
		t.Error("the skip was not undone")
	}
	check(t, s.Undo())
	if got := s.Next(); got.Key != q.Key || !slices.Equal(got.Marks, own) || s.Undo() == nil {
		t.Errorf("after undoing all, the question is %+v", got)
	}
	check(t, s.Close())
}

func TestAnswersOutlastTheirTextsAndOtherFoldersAreLeftAlone(t *testing.T) {
	h, options := setUp(t)
	s := open(t, h, options)
	answerTruly(t, s)
	check(t, s.Close())
	options.Texts = []core.Document{{ID: "new", Text: "A cat died. A  cat died."}}
	s = open(t, h, options)
	answerTruly(t, s)
	if status := s.Status(); s.Next() != nil || status.Labelled != 2 {
		t.Errorf("with one new sentence: %+v", status)
	}
	check(t, s.Close())

	options.Out = filepath.Dir(options.Words)
	if _, err := Open(t.Context(), h, options); err == nil || !strings.Contains(err.Error(), "not from evoke label") {
		t.Errorf("a folder of other files: %v", err)
	}
}

func TestAnAnswerThatCannotBeSavedIsAskedAgain(t *testing.T) {
	h, options := setUp(t)
	s := open(t, h, options)
	obstacle := filepath.Join(options.Out, trainFile, "obstacle")
	check(t, os.MkdirAll(obstacle, 0o777))
	q := s.Next()
	if err := s.Answer(q.Key, q.Marks); err == nil || s.Next().Key != q.Key || s.Status().Labelled != 0 {
		t.Errorf("the error is %v, and the status %+v", err, s.Status())
	}
	check(t, s.Close())
}

// Wilson's interval for 8 of 10 is 0.490 to 0.943.
func TestTheIntervalIsWilsonsForTheJaccardIndex(t *testing.T) {
	p := pointOf(0, score.Counts{Gold: 9, Predicted: 9, Correct: 8})
	if math.Abs(p.Low-2*0.4902/1.4902) > 1e-3 || math.Abs(p.High-2*0.9433/1.9433) > 1e-3 {
		t.Errorf("the point is %+v", p)
	}
}
