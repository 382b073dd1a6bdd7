// Package corpus reads documents from files as they are delivered, and writes them.
//
// Every reader gives triggers as [core.Document.Tidy] leaves them, and reports a bad
// file as a [core.Fault]. A program adds a [Format] of its own through [Options].
package corpus

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Options say how to read. The zero value reads anything that it recognises.
type Options struct {
	// Format names the format of every file. If empty, each file's is recognised.
	Format string
	// Formats are the program's own, beside the built-in ones.
	Formats []*Format
	// Column is the name of a CSV's text column, or the number, from 1, of a column
	// file's labels. If empty, they are "text" and the last.
	Column string
	// Labelled refuses files that cannot hold triggers, so that a text whose
	// annotations are missing is not taken for a text with no events.
	Labelled bool
	// SkipMismatches leaves out, with a notice each, the triggers whose offsets do not
	// select their stored text. Otherwise the first is an error.
	SkipMismatches bool
	// Sources is a folder with the texts of annotations that do not lie beside them.
	Sources string
	// Texts gives texts by id, for annotations whose text is in no file.
	Texts map[string]string
	// Predictions picks the predicted triggers of a file that has gold ones beside them.
	Predictions bool
	// Stdin is read for the path [Stdin]. If nil, it is os.Stdin.
	Stdin io.Reader
}

// errStopped ends a reader whose consumer has had enough.
var errStopped = errors.New("stopped")

// Documents yields the documents under the paths, one at a time. A path is a file, a
// folder or a glob; with "@LIST" after it, only the documents whose ids are in that
// file. It checks that every path exists before it yields any, and stops at the first
// error. What it passes over in a folder, it tells with [core.Say].
func Documents(ctx context.Context, options Options, paths ...string) iter.Seq2[core.Document, error] {
	return func(yield func(core.Document, error) bool) {
		r := &reading{
			ctx: ctx, options: options, formats: slices.Concat(options.Formats, builtin),
			usesEvents: map[string]bool{}, sources: map[string]map[string]string{},
		}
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

// A reading is one pass over some paths.
type reading struct {
	ctx     context.Context
	options Options
	formats []*Format
	forced  *Format // or nil
	emit    func(core.Document) error
	// usesEvents remembers, by folder, whether any brat file in it has an E line.
	usesEvents map[string]bool
	// sources remembers, by folder, the path of each text by its id.
	sources map[string]map[string]string
}

func (r *reading) all(paths []string) (err error) {
	if r.options.Format != "" {
		if r.forced, err = named(r.options.Format, r.formats); err != nil {
			return err
		}
	}
	selections, err := r.selections(paths)
	if err != nil {
		return err
	}
	for _, s := range selections {
		for _, path := range s.files {
			if err := r.file(path, s.list); err != nil {
				return err
			}
		}
		if err := s.list.checkAllFound(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) file(path string, list *idList) (err error) {
	var in *Source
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
	in.reading, in.list = r, list
	f := r.forced
	if f == nil {
		if f, err = r.recognise(in); err != nil {
			return err
		}
	}
	return f.Read(in)
}

// Emit passes a document on. Its triggers must lie within its text.
func (in *Source) Emit(d core.Document) error {
	if wanted, err := in.list.wants(in.Path, d.ID); !wanted {
		return err
	}
	for i := range d.Triggers {
		d.Triggers[i].Type = strings.TrimSpace(d.Triggers[i].Type)
	}
	d.Tidy()
	d.Unlabelled = len(d.Triggers) == 0 && (d.Unlabelled || in.unlabelled)
	if at := slices.IndexFunc(d.Triggers, func(t core.Trigger) bool { return t.Text == "" }); at >= 0 {
		return core.Faultf(in.Path, 0, "a %.60q trigger of document %.60q is only white space; remove it", d.Triggers[at].Type, d.ID)
	}
	return in.emit(d)
}

// Unlabelled is for a reader to call on a file that has no place for triggers. It
// returns an error, which ends in fix, if triggers are needed.
func (in *Source) Unlabelled(what, fix string) error {
	if in.options.Labelled {
		return core.Faultf(in.Path, 0, "this is %s with no labels; %s", what, fix)
	}
	in.unlabelled = true
	return nil
}
