// Package corpus reads documents from files as they are delivered, and writes them.
//
// Every reader gives triggers as [core.Document.Tidy] leaves them, and reports a bad
// file as a [core.Fault]. A program adds a [Format] of its own through [Options].
package corpus

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"
	// MaxBytes is the most that one line, record or document may hold.
	MaxBytes = scan.MaxBytes
	// MaxDepth is the deepest nesting of XML or JSON that is read.
	MaxDepth = scan.MaxDepth
)

// Options say how to read. The zero value reads anything that it recognises.
// [formats.Options] describes the fields.
type Options = formats.Options

// A Format is a way of storing documents. It has these fields:
//
//	Name       string                 // for Options.Format
//	Extensions []string               // those that its files go by, in lower case: ".tml"
//	Matches    func(in *Source) bool  // if set, whether a file starts with the format's own marks
//	Read       func(in *Source) error // emits each document of a file
type Format = formats.Format

// A Source is a file that a [Format] reads: its text, unpacked and decoded, and the way to
// pass its documents on. [formats.Source] describes its methods.
type Source = formats.Source

// errStopped ends a reader whose consumer has had enough.
var errStopped = errors.New("stopped")

// Documents yields the documents under the paths, one at a time. A path is a file, a
// folder or a glob; with "@LIST" after it, only the documents whose ids are in that
// file. It checks that every path exists before it yields any, and stops at the first
// error. What it passes over in a folder, it tells with [core.Say].
func Documents(ctx context.Context, options Options, paths ...string) iter.Seq2[core.Document, error] {
	return func(yield func(core.Document, error) bool) {
		r := &reader{ctx: ctx, options: options, formats: slices.Concat(options.Formats, formats.Builtin)}
		r.emit = func(d core.Document) error {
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

// A reader makes one pass over some paths.
type reader struct {
	ctx     context.Context
	options Options
	formats []*Format
	forced  *Format // or nil
	reading *formats.Reading
	emit    func(core.Document) error
}

func (r *reader) all(paths []string) (err error) {
	if r.reading, err = formats.NewReading(r.ctx, r.options); err != nil {
		return err
	}
	if r.options.Format != "" && r.options.Format != parquet {
		if r.forced, err = formatNamed(r.options.Format, r.formats); err != nil {
			return err
		}
	}
	selections, err := r.selections(paths)
	if err != nil {
		return err
	}
	ids := fileIDs(selections)
	for _, s := range selections {
		if err := r.selection(s, ids); err != nil {
			return err
		}
	}
	return r.reading.Finish()
}

func (r *reader) selection(s selection, ids map[string]string) error {
	var asides []*asideError
	for _, path := range s.files {
		err := r.file(path, ids[path], s)
		if aside, ok := errors.AsType[*asideError](err); ok {
			asides = append(asides, aside)
		} else if err != nil {
			return err
		}
	}
	if len(asides) > 0 && len(asides) == len(s.files) {
		return asides[0].error
	}
	var passed []string
	for _, aside := range asides {
		passed = append(passed, aside.path)
	}
	r.sayPassedOver(s.path, passed, "that hold no documents")
	return s.list.checkAllFound()
}

func (r *reader) file(path, id string, s selection) error {
	file, err := r.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := r.reading.Source(file, id, func(d core.Document) error {
		if wanted, err := s.list.wants(path, d.ID); !wanted {
			return err
		}
		return r.emit(d)
	})
	format, err := r.recognise(in, s.isFolder)
	if format == nil {
		return err
	}
	return format.Read(in)
}

func (r *reader) open(path string) (*scan.File, error) {
	switch {
	case path != Stdin:
		return scan.Open(path, r.options.Encoding)
	case r.options.Stdin != nil:
		return scan.Stream(stdinName, r.options.Stdin, r.options.Encoding), nil
	}
	return scan.Stream(stdinName, os.Stdin, r.options.Encoding), nil
}

const stdinName = "stdin"
