package corpus

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// standoff is brat's .ann or BioNLP's .a2, beside the .txt that it annotates. A
// trigger is a T line that an E line names first. In a brat folder with no E line at
// all, events were marked as plain spans, and every T line is a trigger.
var standoff = &format{name: "brat", extensions: []string{".ann", ".a2"}, read: readStandoff}

// A textBound is a T line.
type textBound struct {
	line       int
	name, text string
	fragments  []core.Span
}

var (
	textBoundLine = regexp.MustCompile(`^(T\w+)\s+(\S+)\s+(\d{1,10} \d{1,10}(?:; ?\d{1,10} \d{1,10})*)(?:\s+(.*))?$`)
	eventLine     = regexp.MustCompile(`^E\w+\s+\S+:(T\w+)(\s|$)`)
	otherLine     = regexp.MustCompile(`^([RAMN]\w+|#\S*|\*)(\s|$)`)
	anyEventLine  = regexp.MustCompile(`(?m)^\x{feff}?E\w+\s`)
)

func readStandoff(r *reading, in *source) error {
	textPath := sibling(in.path, ".txt")
	if textPath == "" || textPath == in.path {
		return core.Faultf(in.path, 0, "standoff annotations need their text: put %[1]s.txt and %[1]s.ann or %[1]s.a2 side by side", stem(in.path))
	}
	textIn, err := open(textPath)
	if err != nil {
		return err
	}
	defer textIn.close()
	text, err := textIn.all()
	if err != nil {
		return err
	}
	all, named, err := readBounds(in)
	if err != nil {
		return err
	}
	if len(named) == 0 && len(all) > 0 && extension(in.path) == ".ann" && !r.folderUsesEvents(filepath.Dir(in.path)) {
		named = all
	}
	doc, runes := core.Document{ID: stem(in.path), Text: text}, []rune(text)
	for _, b := range named {
		trigger, err := b.trigger(in.path, runes)
		if err != nil {
			return err
		}
		doc.Triggers = append(doc.Triggers, trigger)
	}
	return r.emit(doc)
}

// readBounds returns all the T lines, and those that E lines name.
func readBounds(in *source) (all, named []textBound, err error) {
	type event struct {
		line    int
		trigger string
	}
	var events []event
	byID := map[string]textBound{}
	err = in.lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		if m := textBoundLine.FindStringSubmatch(line); m != nil {
			if earlier, ok := byID[m[1]]; ok {
				return core.Faultf(in.path, number, "%s is already defined on line %d; give each T line its own id", m[1], earlier.line)
			}
			b := textBound{line: number, name: m[2], text: m[4]}
			for fragment := range strings.SplitSeq(m[3], ";") {
				offsets := strings.Fields(fragment)
				start, _ := strconv.Atoi(offsets[0]) // the pattern allows only digits
				end, _ := strconv.Atoi(offsets[1])
				b.fragments = append(b.fragments, core.Span{Start: start, End: end})
			}
			byID[m[1]], all = b, append(all, b)
		} else if m := eventLine.FindStringSubmatch(line); m != nil {
			events = append(events, event{number, m[1]})
		} else if line != "" && !otherLine.MatchString(line) {
			return core.Faultf(in.path, number, `want a line such as "T1<tab>Die 8 12<tab>died" or "E1<tab>Die:T1", not %.60q`, line)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for _, e := range events {
		b, ok := byID[e.trigger]
		if !ok {
			return nil, nil, core.Faultf(in.path, e.line, "the event's trigger %s is on no T line of this file", e.trigger)
		}
		named = append(named, b)
	}
	return all, named, nil
}

// trigger checks the line against the text. A trigger in several fragments runs from
// its first offset to its last.
func (b textBound) trigger(path string, text []rune) (core.Trigger, error) {
	const fix = "the .txt file must be as it was annotated, with the same line ends (CRLF or LF)"
	t := core.Trigger{Start: len(text), Type: b.name}
	var words []string
	for _, f := range b.fragments {
		if f.Start >= f.End || f.End > len(text) {
			return t, core.Faultf(path, b.line, "the offsets %d to %d select nothing in a text of %d characters; %s", f.Start, f.End, len(text), fix)
		}
		t.Start, t.End = min(t.Start, f.Start), max(t.End, f.End)
		words = append(words, strings.Fields(string(text[f.Start:f.End]))...)
	}
	if len(words) == 0 || b.text != "" && !slices.Equal(words, strings.Fields(b.text)) {
		return t, core.Faultf(path, b.line, "the offsets select %.60q, not %.60q; %s", strings.Join(words, " "), b.text, fix)
	}
	return t, nil
}

func (r *reading) folderUsesEvents(dir string) bool {
	uses, known := r.usesEvents[dir]
	if !known {
		uses = slices.ContainsFunc(namesIn(dir), func(name string) bool {
			if extension(name) != ".ann" {
				return false
			}
			data, _ := os.ReadFile(filepath.Join(dir, name)) // a file that fails is reported when it is read
			return anyEventLine.Match(data)
		})
		if r.usesEvents[dir] = uses; !uses {
			core.Say(r.ctx, "%s: no .ann file has an E line, so every T line is taken as a trigger", dir)
		}
	}
	return uses
}
