package formats

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A standoffXML is a format in which elements give triggers by offsets into another file.
type standoffXML struct {
	root string
	// path leads to the element whose text is a trigger's. describe gives the rest of its mark.
	path     []string
	describe func(path []scan.Element) (mark, error)
	// argument and others name the elements that are not read.
	argument string
	others   []string
}

// xmlMarks returns a file's marks and its root element.
func (in *Source) xmlMarks(format standoffXML) (marks []mark, root scan.Element, err error) {
	var text strings.Builder
	found, err := in.WalkXML(format.root, scan.XMLVisitor{
		Start: func(open []scan.Element) error {
			root = open[0]
			if name := open[len(open)-1].Name; name == format.argument {
				in.drop(1, droppedArguments)
			} else if slices.Contains(format.others, name) {
				in.drop(1, droppedAnnotations)
			}
			return nil
		},
		Text: func(open []scan.Element, data []byte) {
			if scan.Within(open, format.path...) {
				text.Write(data)
			}
		},
		End: func(open []scan.Element) error {
			if !scan.Within(open, format.path...) {
				return nil
			}
			line := open[len(open)-1].Line
			m, err := format.describe(open[len(open)-len(format.path):])
			if err != nil {
				return in.Faultf(line, "%v", err)
			}
			m.line, m.text = line, text.String()
			marks = append(marks, m)
			text.Reset()
			return nil
		},
	})
	if err == nil && !found {
		err = in.Faultf(0, "the file is empty; get it again")
	}
	return marks, root, err
}

func (in *Source) hasRoot(prefix string) bool {
	return strings.HasPrefix(strings.ToLower(in.Root()), prefix)
}

func joinType(e scan.Element) string {
	return strings.TrimSuffix(e.Attr("type")+":"+e.Attr("subtype"), ":")
}
