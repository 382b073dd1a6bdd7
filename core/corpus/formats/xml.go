package formats

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A standoffXML is a format in which elements give events by offsets into another file.
type standoffXML struct {
	root string
	// end is told of each element as it ends, with its own text.
	end func(f *standoffFile, open []scan.Element, text string) error
	// others name the elements that are not read, or only for their spans.
	others []string
}

// A standoffFile gathers the events of one file.
type standoffFile struct {
	marks []mark
	// open is the event mention that is being read.
	open mark
	// spans holds, by id, those that arguments name. references holds the arguments that name one.
	spans      map[string]mark
	references []reference
}

// A reference is an argument whose span has an id.
type reference struct {
	event    int // among the marks
	line     int
	role, id string
}

// setTrigger gives the open event its trigger, which may come after its arguments.
func (f *standoffFile) setTrigger(trigger mark) {
	if f.open.fragments != nil {
		f.marks = append(f.marks, f.open)
		f.open = mark{}
	}
	trigger.arguments = f.open.arguments
	f.open = trigger
}

// closeEvent ends an event mention. One with no trigger is no event.
func (f *standoffFile) closeEvent() {
	if f.open.fragments != nil {
		f.marks = append(f.marks, f.open)
	} else {
		f.references = slices.DeleteFunc(f.references, func(r reference) bool { return r.event == len(f.marks) })
	}
	f.open = mark{}
}

// xmlMarks returns a file's marks and its root element.
func (in *Source) xmlMarks(format standoffXML) (marks []mark, root scan.Element, err error) {
	f := &standoffFile{spans: map[string]mark{}}
	var text strings.Builder
	found, err := in.WalkXML(format.root, scan.XMLVisitor{
		Start: func(open []scan.Element) error {
			root = open[0]
			text.Reset()
			if slices.Contains(format.others, open[len(open)-1].Name) {
				in.drop(1, droppedAnnotations)
			}
			return nil
		},
		Text: func(_ []scan.Element, data []byte) { text.Write(data) },
		End: func(open []scan.Element) error {
			if err := format.end(f, open, text.String()); err != nil {
				return in.Faultf(open[len(open)-1].Line, "%v", err)
			}
			return nil
		},
	})
	if err != nil {
		return nil, root, err
	}
	if !found {
		return nil, root, in.Faultf(0, "the file is empty; get it again")
	}
	for _, r := range f.references {
		if span, defined := f.spans[r.id]; defined && r.event < len(f.marks) {
			f.marks[r.event].arguments = append(f.marks[r.event].arguments, span.as(r.role))
		} else if err := in.badArgument(r.line, "no entity mention or filler has the id %.40q", r.id); err != nil {
			return nil, root, err
		}
	}
	return f.marks, root, nil
}

func (in *Source) hasRoot(prefix string) bool {
	return strings.HasPrefix(strings.ToLower(in.Root()), prefix)
}

func joinType(e scan.Element) string {
	return strings.TrimSuffix(e.Attr("type")+":"+e.Attr("subtype"), ":")
}
