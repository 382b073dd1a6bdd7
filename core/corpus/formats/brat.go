package formats

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	keeps:      keepsIDs | keepsEmpty | keepsText | keepsSpacing | keepsArguments | keepsAttributes,
}

var (
	textBoundLine = regexp.MustCompile(`^(T\w+)\s+(\S+)\s+(\d{1,10} \d{1,10}(?:; ?\d{1,10} \d{1,10})*)(?:\s+(.*))?$`)
	eventLine     = regexp.MustCompile(`^(E\w+)\s+\S+:(T\w+)(\s.*|$)`)
	otherLine     = regexp.MustCompile(`^([RAMN]\w+|#\S*|\*)(\s|$)`)
	anyEventLine  = regexp.MustCompile(`(?m)(^|\r)[ \t]*E\w+\s+\S+:T`)
)

// bratFile is the annotations of one text.
type bratFile struct {
	*Source
	text       core.TextIndex
	bounds     map[string]mark // the T lines, by id
	order      []string        // of their ids
	afterBound bool            // the last line was a T line, or ran on from one
	events     []bratEvent
	// attributes holds the A and M lines by their target, and relations the R lines by their first.
	attributes    map[string][]bratAttribute
	relations     map[string][]bratArgument
	givenEntities func() (map[string]mark, error)
}

func readBrat(in *Source) error {
	text, err := in.ownText(".txt")
	if err != nil {
		return err
	}
	f := &bratFile{
		Source:     in,
		text:       core.NewTextIndex(text),
		bounds:     map[string]mark{},
		attributes: map[string][]bratAttribute{},
		relations:  map[string][]bratArgument{},
	}
	f.givenEntities = sync.OnceValues(f.readEntities)
	if err := in.Lines(f.line); err != nil {
		return err
	}
	if len(f.events) == 0 && len(f.bounds) > 0 && scan.Extension(in.Path) == ".ann" && !in.folderHasEvents() {
		f.spansAsEvents()
	}
	marks, err := f.marks()
	if err != nil {
		return err
	}
	return in.emitMarked(core.Document{ID: in.ID(), Text: text, Words: spacedWords(text)}, marks)
}

func (f *bratFile) line(number int, line string) error {
	line = strings.TrimSpace(line)
	if line == "" {
		return nil
	}
	if f.afterBound && !strings.Contains(line, "\t") {
		id := f.order[len(f.order)-1]
		if last := f.bounds[id]; strings.HasPrefix(f.textAfter(last), squash(line)) {
			last.text += " " + line
			f.bounds[id] = last
			return nil
		}
	}
	f.afterBound = false
	if m := textBoundLine.FindStringSubmatch(line); m != nil {
		if earlier, ok := f.bounds[m[1]]; ok {
			return f.Faultf(number, "%s is already defined on line %d; give each T line its own id", m[1], earlier.line)
		}
		f.bounds[m[1]] = mark{line: number, eventType: m[2], fragments: parseFragments(m[3]), text: m[4]}
		f.order = append(f.order, m[1])
		f.afterBound = true
	} else if m := eventLine.FindStringSubmatch(line); m != nil {
		f.events = append(f.events, bratEvent{number, m[1], m[2], f.parseArguments(number, strings.Fields(m[3]))})
	} else if m := attributeLine.FindStringSubmatch(line); m != nil {
		f.attributes[m[2]] = append(f.attributes[m[2]], bratAttribute{m[1], m[3]})
	} else if m := relationLine.FindStringSubmatch(line); m != nil {
		f.relations[m[2]] = append(f.relations[m[2]], bratArgument{number, m[1], m[3]})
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
