package formats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A Reading is one pass over some files, with what it remembers from one to the next.
type Reading struct {
	ctx     context.Context
	options Options

	folderHasEvents map[string]bool              // whether any brat file in it has an E line
	textsByFolder   map[string]map[string]string // the path of each text, by its id
	layer           string                       // the one that WebAnno files have given triggers

	remarks map[string]*remark
	dropped map[string]int
	emitted bool
	leftOut error // why the first document that is not gold was left out
}

// A remark is something that the user is told once, however often it happens.
type remark struct {
	first error // with its place
	count int
}

// NewReading begins a reading. Its notices go to [core.Say].
func NewReading(ctx context.Context, options Options) (*Reading, error) {
	return &Reading{
		ctx:             ctx,
		options:         options,
		folderHasEvents: map[string]bool{},
		textsByFolder:   map[string]map[string]string{},
		remarks:         map[string]*remark{},
		dropped:         map[string]int{},
	}, options.check()
}

// Finish gives the notices that count things over all the files.
func (r *Reading) Finish() error {
	if r.leftOut != nil && !r.emitted {
		return fmt.Errorf("%w; no document is left", r.leftOut)
	}
	for _, what := range slices.Sorted(maps.Keys(r.remarks)) {
		core.Say(r.ctx, "%v (%d in all)", r.remarks[what].first, r.remarks[what].count)
	}
	for _, what := range slices.Sorted(maps.Keys(r.dropped)) {
		core.Say(r.ctx, "the output leaves out the input's %s: %d", what, r.dropped[what])
	}
	return nil
}

// A Source is a file that is being read, and the way to pass its documents on. Its field
// Path names it. Peek(n) returns its first lines and leaves them to be read, Lines(visit)
// reads it a line at a time, and All() reads it whole.
type Source struct {
	*scan.File

	reading    *Reading
	options    *Options
	id         string
	emit       func(core.Document) error
	unlabelled bool // the file has no place for triggers
	// strictArguments is like [Options.NeedsArguments], for a format in which users write their own.
	strictArguments bool
}

// Source returns the source that passes a file's documents to emit.
func (r *Reading) Source(file *scan.File, id string, emit func(core.Document) error) *Source {
	return &Source{File: file, reading: r, options: &r.options, id: id, emit: emit}
}

// ID returns the id of a file's only document: its name without the extension. If another
// file of that name is read too, the id also has the folders that tell them apart.
func (in *Source) ID() string { return in.id }

// numberedID returns the id of one of a file's documents, for those that have none.
func (in *Source) numberedID(number int) string { return fmt.Sprintf("%s-%d", in.id, number) }

// Emit passes a document on. Its triggers and their arguments must lie within its text.
func (in *Source) Emit(d core.Document) error {
	if err := in.tidyEvents(&d); err != nil {
		return err
	}
	d.Unlabelled = len(d.Triggers) == 0 && (d.Unlabelled || in.unlabelled)
	if d.Layout == core.Prose && d.Words == nil {
		d.Layout = in.proseLayout()
	}
	in.reading.emitted = true
	return in.emit(d)
}

func (in *Source) proseLayout() core.Layout {
	if in.options.SentencePerLine {
		return core.Lines
	}
	return core.Prose
}

// Unlabelled is for a reader to call on a file that has no place for triggers. It returns
// an error, which ends in fix, if triggers are needed. Otherwise it marks the file's
// documents as unlabelled.
func (in *Source) Unlabelled(what, fix string) error {
	if in.options.Labelled {
		return in.Faultf(0, "this is %s with no labels; %s", what, fix)
	}
	in.unlabelled = true
	return nil
}

// errLeftOut says that a record gives no document.
var errLeftOut = errors.New("left out")

// notGold is for a task that a labelling tool exports although nobody has finished it. It
// is unlabelled or, if labels are needed, left out.
func (in *Source) notGold(line int, d *core.Document, why string) error {
	d.Unlabelled = true
	if !in.options.Labelled {
		if !in.options.ToTag {
			in.remark(line, why+", so it is unlabelled")
		}
		return nil
	}
	if in.reading.leftOut == nil {
		in.reading.leftOut = in.Faultf(line, "%s", why)
	}
	in.remark(line, why+", so it is left out")
	return errLeftOut
}

// remark tells the user, at the end, where something first happened and how often.
func (in *Source) remark(line int, what string) {
	if earlier := in.reading.remarks[what]; earlier != nil {
		earlier.count++
		return
	}
	in.remarkAs(what, in.Faultf(line, "%s", what))
}

// remarkAs is like remark, for faults of one kind whose messages differ.
func (in *Source) remarkAs(kind string, fault error) {
	remarks := in.reading.remarks
	if remarks[kind] == nil {
		remarks[kind] = &remark{first: fault}
	}
	remarks[kind].count++
}

// droppedAnnotations is what files hold, and documents have no place for.
const droppedAnnotations = "entities, relations and other annotations"

// drop counts things that the file holds and its documents do not.
func (in *Source) drop(n int, what string) {
	if n > 0 && in.options.ReportDropped {
		in.reading.dropped[what] += n
	}
}

func (in *Source) say(format string, args ...any) { core.Say(in.reading.ctx, format, args...) }
