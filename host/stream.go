package host

import (
	"context"
	"iter"
	"time"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// streamBytes is how much text is gathered before it is tagged.
	streamBytes = 256 << 10
	// streamPause is how long a stream may stall before what has come is tagged.
	streamPause = 100 * time.Millisecond
)

// TagStream tags documents as they come and passes each to emit, in order. Its memory
// does not grow with their number. If docs ends in an error, the documents before it
// are emitted first.
func (m *Model) TagStream(
	ctx context.Context, docs iter.Seq2[core.Document, error], emit func(core.Document) error,
) error {
	return stream(ctx, m.Tag, docs, emit)
}

// TagArgumentsStream is to [Model.TagArguments] as [Model.TagStream] is to [Model.Tag].
func (m *Model) TagArgumentsStream(
	ctx context.Context, docs iter.Seq2[core.Document, error], emit func(core.Document) error,
) error {
	return stream(ctx, m.TagArguments, docs, emit)
}

func stream(
	ctx context.Context, tag func(context.Context, ...core.Document) ([]core.Document, error),
	docs iter.Seq2[core.Document, error], emit func(core.Document) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	arrivals := make(chan core.Document)
	var readErr error // set before arrivals is closed
	go func() {
		defer close(arrivals)
		for d, err := range docs {
			if err != nil {
				readErr = err
				return
			}
			select {
			case arrivals <- d:
			case <-ctx.Done():
				readErr = ctx.Err()
				return
			}
		}
	}()
	// One window is tagged while the one before it ends and is emitted, and the next is read.
	type outcome struct {
		docs []core.Document
		err  error
	}
	pending := make(chan chan outcome, 1)
	go func() {
		defer close(pending)
		for more := true; more; {
			var window []core.Document
			window, more = gather(ctx, arrivals)
			done := make(chan outcome, 1)
			select {
			case pending <- done:
			case <-ctx.Done():
				return
			}
			go func() {
				tagged, err := tag(ctx, window...)
				done <- outcome{tagged, err}
			}()
		}
	}()
	for done := range pending {
		tagged := <-done
		if tagged.err != nil {
			return tagged.err
		}
		for _, d := range tagged.docs {
			if err := emit(d); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return readErr
}

// gather takes documents until it has enough, or they stall or end.
func gather(ctx context.Context, arrivals <-chan core.Document) (window []core.Document, more bool) {
	const perDocument = 64 // so that empty ones also fill the window
	var stalled <-chan time.Time
	for size := 0; size < streamBytes; stalled = time.After(streamPause) {
		select {
		case d, ok := <-arrivals:
			if !ok {
				return window, false
			}
			window = append(window, d)
			size += len(d.Text) + perDocument
		case <-stalled:
			return window, true
		case <-ctx.Done():
			return window, false
		}
	}
	return window, true
}
