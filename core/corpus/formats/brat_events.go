package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A bratEvent is an E line or, where events are plain spans, a T line with the R lines that start from it.
type bratEvent struct {
	line        int
	id, trigger string
	arguments   []bratArgument
}

type bratArgument struct {
	line         int
	role, target string
}

// A bratAttribute is an A or an M line.
type bratAttribute struct{ name, value string }

var (
	attributeLine = regexp.MustCompile(`^[AM]\w+\s+(\S+)\s+([ET]\w+)(?:\s+(.*))?$`)
	relationLine  = regexp.MustCompile(`^R\w+\s+(\S+)\s+\S+:(\w+)\s+\S+:(\w+)`)
	// repetition ends a role that an event has more than once: Theme, Theme2.
	repetition = regexp.MustCompile(`^([2-9]|[1-9]\d+)$`)
)

// parseArguments reads the items of an E line after its trigger.
func (f *bratFile) parseArguments(line int, items []string) (arguments []bratArgument) {
	for _, item := range items {
		colon := strings.LastIndex(item, ":")
		arguments = append(arguments, bratArgument{line, item[:max(colon, 0)], item[colon+1:]})
	}
	roles := map[string]bool{}
	for _, a := range arguments {
		roles[a.role] = true
	}
	for i, a := range arguments {
		bare := strings.TrimRight(a.role, "0123456789")
		for end := len(bare); end < len(a.role); end++ {
			role := a.role[:end]
			isRepeated := roles[role] || role != "" && scan.Extension(f.Path) == ".a2" // BioNLP has Site2 with no Site
			if isRepeated && repetition.MatchString(a.role[end:]) {
				arguments[i].role = role
				break
			}
		}
	}
	return arguments
}

// spansAsEvents makes an event of every T line.
func (f *bratFile) spansAsEvents() {
	for _, id := range f.order {
		f.events = append(f.events, bratEvent{f.bounds[id].line, id, id, f.relations[id]})
		for _, r := range f.relations[id] {
			f.remarkOnRelations(r.line)
		}
		delete(f.relations, id)
	}
}

// marks returns a mark for each event, and counts the annotations that are part of none.
func (f *bratFile) marks() (marks []mark, err error) {
	triggerOf := map[string]string{}
	for _, e := range f.events {
		triggerOf[e.id] = e.trigger
	}
	used := map[string]bool{}
	for _, e := range f.events {
		m, defined := f.bounds[e.trigger]
		if !defined {
			return nil, f.Faultf(e.line, "the event's trigger %s is on no T line of this file", e.trigger)
		}
		used[e.trigger] = true
		for _, a := range e.arguments {
			target, err := f.argument(a, cmp.Or(triggerOf[a.target], a.target))
			if err != nil {
				return nil, err
			}
			m.arguments = append(m.arguments, target...)
		}
		for _, a := range f.attributes[e.id] {
			m.attributes.Set(a.name, cmp.Or(a.value, core.True))
		}
		delete(f.attributes, e.id)
		marks = append(marks, m)
	}
	f.drop(len(f.bounds)-len(used), droppedAnnotations)
	for _, rest := range f.attributes {
		f.drop(len(rest), droppedAnnotations)
	}
	for _, rest := range f.relations {
		f.drop(len(rest), droppedAnnotations)
	}
	return marks, nil
}

// argument returns the mark of an argument whose span is on a T line, or none if it is to be left out.
func (f *bratFile) argument(a bratArgument, id string) ([]mark, error) {
	target, defined := f.bounds[id]
	if !defined {
		given, err := f.givenEntities()
		if err != nil {
			return nil, err
		}
		target, defined = given[id]
		target.line = a.line
	}
	if !defined {
		return nil, f.badArgument(a.line,
			"the argument %.40q is on no T or E line of this file, nor of an .a1 file beside it or its text", id)
	}
	return []mark{target.as(a.role)}, nil
}

// readEntities returns the T lines of BioNLP's .a1 file, which lies beside the .a2 or in the folder of sources.
func (f *bratFile) readEntities() (map[string]mark, error) {
	paths := []string{
		scan.Sibling(f.Path, ".a1"),
		scan.Sibling(f.reading.textsIn(f.options.Sources, true)[scan.Stem(f.Path)], ".a1"),
	}
	entities := map[string]mark{}
	at := slices.IndexFunc(paths, func(path string) bool { return scan.Stem(path) == scan.Stem(f.Path) })
	if at < 0 {
		return entities, nil
	}
	text, err := scan.ReadText(paths[at], f.options.Encoding)
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if m := textBoundLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			entities[m[1]] = mark{fragments: parseFragments(m[3]), text: m[4]}
		}
	}
	f.drop(len(entities), droppedAnnotations)
	return entities, err
}
