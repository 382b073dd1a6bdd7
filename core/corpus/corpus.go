// Package corpus reads documents from files as they are delivered, and writes jsonl.
//
// Every reader gives triggers as [core.Document.Tidy] leaves them, and reports a bad
// file as a [core.Fault].
package corpus

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/evoke-nlp/evoke/core"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Options say how to read. The zero value reads anything that it recognises.
type Options struct {
	// Format names the format of every file. If empty, each file's is recognised.
	Format string
	// Labelled refuses formats that cannot hold triggers, so that a text whose
	// annotations are missing is not taken for a text with no events.
	Labelled bool
	// Stdin is read for the path [Stdin]. If nil, it is os.Stdin.
	Stdin io.Reader
}

// errStopped ends a reader whose consumer has had enough.
var errStopped = errors.New("stopped")

// Documents yields the documents under the paths, which are files or folders, one
// file at a time. It checks that every path exists before it yields any, and stops
// at the first error. What it passes over in a folder, it tells with [core.Say].
func Documents(ctx context.Context, options Options, paths ...string) iter.Seq2[core.Document, error] {
	return func(yield func(core.Document, error) bool) {
		r := &reading{ctx: ctx, options: options, usesEvents: map[string]bool{}}
		r.emit = func(d core.Document) error {
			d.Tidy()
			if !yield(d, nil) {
				return errStopped
			}
			return ctx.Err()
		}
		if err := r.all(paths); err != nil && !errors.Is(err, errStopped) {
			yield(core.Document{}, err)
		}
	}
}

// Read returns all of [Documents].
func Read(ctx context.Context, options Options, paths ...string) ([]core.Document, error) {
	var docs []core.Document
	for d, err := range Documents(ctx, options, paths...) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, d)
	}
	return docs, nil
}

// A reading is one pass over some paths.
type reading struct {
	ctx     context.Context
	options Options
	emit    func(core.Document) error
	// usesEvents remembers, by folder, whether any brat file in it has an E line.
	usesEvents map[string]bool
}

func (r *reading) all(paths []string) error {
	forced, err := formatNamed(r.options.Format)
	if err != nil {
		return err
	}
	files, err := listFiles(r.ctx, paths, forced)
	if err != nil {
		return err
	}
	for _, path := range files {
		if err := r.file(path, forced); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) file(path string, f *format) (err error) {
	var in *source
	switch {
	case path != Stdin:
		if in, err = open(path); err != nil {
			return err
		}
		defer in.close()
	case r.options.Stdin != nil:
		in = newSource("stdin", r.options.Stdin)
	default:
		in = newSource("stdin", os.Stdin)
	}
	if f == nil {
		if f, err = recognise(in); err != nil {
			return err
		}
	}
	if r.options.Labelled && f == plainText {
		return core.Faultf(in.path, 0, "this is raw text with no labels; put its .ann or .a2 file beside it "+
			"(an empty one if it has no events), move it out of the corpus, or name its format with --format")
	}
	return f.read(r, in)
}
