package formats

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// Brat is brat's .ann or BioNLP's .a2, beside the .txt that it annotates. A trigger is a
// T line that an E line names first. In a brat folder with no E line at all, events were
// marked as plain spans, and every T line is a trigger.
var Brat = &Format{
	Name:       "brat",
	Extensions: []string{".a2", ".ann"},
	Read:       readBrat,
	write:      writeBrat,
	keeps:      keepsIDs | keepsEmpty | keepsText | keepsSpacing,
}

var (
	textBoundLine = regexp.MustCompile(`^(T\w+)\s+(\S+)\s+(\d{1,10} \d{1,10}(?:; ?\d{1,10} \d{1,10})*)(?:\s+(.*))?$`)
	eventLine     = regexp.MustCompile(`^E\w+\s+\S+:(T\w+)(\s.*|$)`)
	otherLine     = regexp.MustCompile(`^([RAMN]\w+|#\S*|\*)(\s|$)`)
	anyEventLine  = regexp.MustCompile(`(?m)(^|\r)[ \t]*E\w+\s+\S+:T`)
)

// bratFile is the annotations of one text.
type bratFile struct {
	*Source
	text       core.TextIndex
	bounds     []mark
	byID       map[string]int // in bounds
	events     []bratEvent
	afterBound bool // the last line was a T line, or ran on from one
}

type bratEvent struct {
	line    int
	trigger string
}

func readBrat(in *Source) error {
	text, err := in.ownText(".txt")
	if err != nil {
		return err
	}
	f := &bratFile{Source: in, text: core.NewTextIndex(text), byID: map[string]int{}}
	if err := in.Lines(f.line); err != nil {
		return err
	}
	var triggers []mark
	named := map[int]bool{}
	for _, e := range f.events {
		at, ok := f.byID[e.trigger]
		if !ok {
			return in.Faultf(e.line, "the event's trigger %s is on no T line of this file", e.trigger)
		}
		if !named[at] {
			triggers = append(triggers, f.bounds[at])
		}
		named[at] = true
	}
	if len(f.events) == 0 && len(f.bounds) > 0 && scan.Extension(in.Path) == ".ann" && !in.folderHasEvents() {
		triggers = f.bounds
	}
	in.drop(len(f.bounds)-len(triggers), droppedAnnotations)
	return in.emitMarked(core.Document{ID: in.ID(), Text: text, Words: spacedWords(text)}, triggers)
}

func (f *bratFile) line(number int, line string) error {
	line = strings.TrimSpace(line)
	if line == "" {
		return nil
	}
	if f.afterBound && !strings.Contains(line, "\t") {
		if last := &f.bounds[len(f.bounds)-1]; strings.HasPrefix(f.textAfter(*last), squash(line)) {
			last.text += " " + line
			return nil
		}
	}
	f.afterBound = false
	if m := textBoundLine.FindStringSubmatch(line); m != nil {
		if earlier, ok := f.byID[m[1]]; ok {
			return f.Faultf(number, "%s is already defined on line %d; give each T line its own id",
				m[1], f.bounds[earlier].line)
		}
		bound := mark{line: number, eventType: m[2], fragments: parseFragments(m[3]), text: m[4]}
		f.byID[m[1]] = len(f.bounds)
		f.bounds = append(f.bounds, bound)
		f.afterBound = true
	} else if m := eventLine.FindStringSubmatch(line); m != nil {
		f.events = append(f.events, bratEvent{number, m[1]})
		f.drop(len(strings.Fields(m[2])), droppedArguments)
	} else if otherLine.MatchString(line) {
		f.drop(1, droppedAnnotations)
	} else {
		return f.Faultf(number, `want a line such as "T1<tab>Die 8 12<tab>died" or "E1<tab>Die:T1", not %.60q`, line)
	}
	return nil
}

// textAfter returns what follows a T line's stored text in the source, without white space.
// Some tools copy a span's line breaks into the annotation file.
func (f *bratFile) textAfter(bound mark) string {
	const longest = 2000 // code points
	start := min(bound.fragments[0].Start, f.text.Len())
	after, _ := strings.CutPrefix(squash(f.text.Slice(start, min(start+longest, f.text.Len()))), squash(bound.text))
	return after
}

func (in *Source) folderHasEvents() bool {
	dir := filepath.Dir(in.Path)
	has, known := in.reading.folderHasEvents[dir]
	if known {
		return has
	}
	has = slices.ContainsFunc(scan.NamesIn(dir), func(name string) bool {
		if scan.Extension(name) != ".ann" {
			return false
		}
		text, _ := scan.ReadText(filepath.Join(dir, name), in.options.Encoding) // a fault is reported when it is read
		return anyEventLine.MatchString(text)
	})
	in.reading.folderHasEvents[dir] = has
	if !has {
		in.say("%s: no .ann file has an E line, so every T line is taken as a trigger", dir)
	}
	return has
}

var oneLine = regexp.MustCompile(`[^\r\n]+`)

// writeBrat writes a .txt and, unless the document is unlabelled, an .ann. A trigger over
// several lines has a fragment on each.
func writeBrat(out *Output, d core.Document) error {
	var ann strings.Builder
	for i, t := range d.Triggers {
		var offsets, parts []string
		for _, part := range oneLine.FindAllStringIndex(t.Text, -1) {
			text := t.Text[part[0]:part[1]]
			start := t.Start + utf8.RuneCountInString(t.Text[:part[0]])
			offsets = append(offsets, fmt.Sprint(start, start+utf8.RuneCountInString(text)))
			parts = append(parts, text)
		}
		fmt.Fprintf(&ann, "T%d\t%s %s\t%s\nE%[1]d\t%[2]s:T%[1]d\n",
			i+1, out.oneWord(t.Type, "types"), strings.Join(offsets, ";"), strings.Join(parts, " "))
	}
	if strings.HasPrefix(d.Text, "\ufeff") { // which a reader would take for the file's mark
		d.Text = "\ufeff" + d.Text
	}
	files := map[string]string{".txt": d.Text}
	if !d.Unlabelled {
		files[".ann"] = ann.String()
	}
	return out.Files(d.ID, files)
}
