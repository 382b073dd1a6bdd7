package host

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
)

// memorizing returns a model that has learnt that "died" is a trigger.
func memorizing(t *testing.T) *Model {
	t.Helper()
	h := inProcess()
	job := Job{
		Pipeline: must(h.Pipeline(t.Context(), "memorize"))(t),
		Train:    []core.Document{{Text: "He died.", Triggers: []core.Trigger{{Start: 3, End: 7, Type: "Die"}}}},
		Out:      filepath.Join(t.TempDir(), "model"),
	}
	must(h.Train(t.Context(), job))(t)
	return load(t, h, job.Out)
}

func TestALongDocumentIsTaggedAcrossWindows(t *testing.T) {
	const (
		pair  = "Twó died. No one in the town died. "
		words = 10
		times = 2*runtime.WindowWords/words + 1
	)
	long := core.Document{Text: strings.Repeat(pair, times), Unlabelled: true}
	short := core.Document{Text: pair}
	tagged := must(memorizing(t).Tag(t.Context(), short, long, short))(t)
	if tagged[1].Unlabelled || len(tagged[0].Triggers) != 2 || len(tagged[2].Triggers) != 2 {
		t.Fatalf("unlabelled: %v; beside it: %v, %v", tagged[1].Unlabelled, tagged[0], tagged[2])
	}
	if len(tagged[1].Triggers) != 2*times {
		t.Fatalf("got %d triggers, want %d", len(tagged[1].Triggers), 2*times)
	}
	for i, got := range tagged[1].Triggers {
		want := tagged[0].Triggers[i%2]
		shift := i / 2 * len([]rune(pair))
		want.Start += shift
		want.End += shift
		if got.Start != want.Start || got.End != want.End || got.Text != want.Text || got.Score != want.Score {
			t.Fatalf("trigger %d is %v, want %v", i, got, want)
		}
	}
}

func TestTaggingRefusesWordsOutsideTheText(t *testing.T) {
	d := core.Document{ID: "short", Text: "died", Words: [][]core.Span{{{Start: 0, End: 9}}}}
	_, err := memorizing(t).Tag(t.Context(), d)
	wantError(t, err, `"short"`, "from 0 to 9")
}

func TestCancelledTaggingGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := memorizing(t).Tag(ctx, core.Document{Text: "He died."}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
