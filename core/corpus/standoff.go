package corpus

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// standoff is brat's .ann or BioNLP's .a2, beside the .txt that it annotates. A
// trigger is a T line that an E line names first. In a brat folder with no E line at
// all, events were marked as plain spans, and every T line is a trigger.
var standoff = &Format{
	Name: "brat", Extensions: []string{".ann", ".a2"}, Read: readStandoff,
	write: writeStandoff, keeps: keepsIDs | keepsEmpty | keepsText | keepsSpacing,
}

var (
	textBoundLine = regexp.MustCompile(`^(T\w+)\s+(\S+)\s+(\d{1,10} \d{1,10}(?:; ?\d{1,10} \d{1,10})*)(?:\s+(.*))?$`)
	eventLine     = regexp.MustCompile(`^E\w+\s+\S+:(T\w+)(\s|$)`)
	otherLine     = regexp.MustCompile(`^([RAMN]\w+|#\S*|\*)(\s|$)`)
	anyEventLine  = regexp.MustCompile(`(?m)(^|\r)[ \t]*E\w+\s`)
)

func readStandoff(in *Source) error {
	text, err := in.ownText(".txt")
	if err != nil {
		return err
	}
	all, named, err := readBounds(in)
	if err != nil {
		return err
	}
	if len(named) == 0 && len(all) > 0 && extension(in.Path) == ".ann" && !in.folderUsesEvents(filepath.Dir(in.Path)) {
		named = all
	}
	return in.emitMarked(core.Document{ID: in.ID(), Text: text, Words: spacedWords(text)}, named)
}

// readBounds returns all the T lines, and those that E lines name.
func readBounds(in *Source) (all, named []mark, err error) {
	type event struct {
		line    int
		trigger string
	}
	var events []event
	byID := map[string]mark{}
	err = in.Lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		if m := textBoundLine.FindStringSubmatch(line); m != nil {
			if earlier, ok := byID[m[1]]; ok {
				return core.Faultf(in.Path, number, "%s is already defined on line %d; give each T line its own id", m[1], earlier.line)
			}
			byID[m[1]] = mark{number, m[2], parseFragments(m[3]), m[4]}
			all = append(all, byID[m[1]])
		} else if m := eventLine.FindStringSubmatch(line); m != nil {
			events = append(events, event{number, m[1]})
		} else if line != "" && !otherLine.MatchString(line) {
			return core.Faultf(in.Path, number, `want a line such as "T1<tab>Die 8 12<tab>died" or "E1<tab>Die:T1", not %.60q`, line)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for _, e := range events {
		b, ok := byID[e.trigger]
		if !ok {
			return nil, nil, core.Faultf(in.Path, e.line, "the event's trigger %s is on no T line of this file", e.trigger)
		}
		named = append(named, b)
	}
	return all, named, nil
}

func (r *reading) folderUsesEvents(dir string) bool {
	uses, known := r.usesEvents[dir]
	if !known {
		uses = slices.ContainsFunc(namesIn(dir), func(name string) bool {
			if extension(name) != ".ann" {
				return false
			}
			text, _ := readText(filepath.Join(dir, name)) // a file that fails is reported when it is read
			return anyEventLine.MatchString(text)
		})
		if r.usesEvents[dir] = uses; !uses {
			core.Say(r.ctx, "%s: no .ann file has an E line, so every T line is taken as a trigger", dir)
		}
	}
	return uses
}

var oneLine = regexp.MustCompile(`[^\r\n]+`)

// writeStandoff writes a .txt and an .ann. A trigger over several lines has a fragment on each.
func writeStandoff(w *Writer, d core.Document) error {
	var ann strings.Builder
	for i, t := range d.Triggers {
		var offsets, parts []string
		at, bytesAt := t.Start, 0
		for _, part := range oneLine.FindAllStringIndex(t.Text, -1) {
			start := at + utf8.RuneCountInString(t.Text[bytesAt:part[0]])
			at, bytesAt = start+utf8.RuneCountInString(t.Text[part[0]:part[1]]), part[1]
			offsets, parts = append(offsets, fmt.Sprint(start, at)), append(parts, t.Text[part[0]:part[1]])
		}
		name := w.oneWord(t.Type, "types")
		fmt.Fprintf(&ann, "T%d\t%s %s\t%s\nE%[1]d\t%[2]s:T%[1]d\n", i+1, name, strings.Join(offsets, ";"), strings.Join(parts, " "))
	}
	if strings.HasPrefix(d.Text, "\ufeff") { // which a reader would take for the file's mark
		d.Text = "\ufeff" + d.Text
	}
	return w.files(d.ID, map[string]string{".txt": d.Text, ".ann": ann.String()})
}
