package corpus

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

var rootPattern = regexp.MustCompile(`^(?:\s|<\?[^>]*>|<!--[\s\S]*?-->|<![^>]*>)*<(?:\w+:)?(\w+)`)

// root returns the name of an XML file's root element in lower case, or "".
func (in *Source) root() string {
	if first := in.Peek(1); len(first) == 1 && first[0][0] == '<' {
		if m := rootPattern.FindStringSubmatch(strings.Join(in.Peek(50), "\n")); m != nil {
			return strings.ToLower(m[1])
		}
	}
	return ""
}

// An element is one that has begun. Its name is in lower case.
type element struct {
	name  string
	line  int
	attrs []xml.Attr
}

func (e element) attr(name string) string {
	for _, a := range e.attrs {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// An xmlVisitor is told of each part of a document, with the elements that are open.
type xmlVisitor struct {
	start, end func(open []element) error
	text       func(open []element, text []byte)
}

// walkXML reads a document whose root starts with that name. It reports false for an empty file.
func (in *Source) walkXML(root string, visit xmlVisitor) (bool, error) {
	text, err := in.All()
	if err != nil || strings.TrimSpace(text) == "" {
		return false, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // already decoded
	var open []element
	for rooted := false; err == nil; {
		token, failure := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(failure, io.EOF) && rooted {
			return true, nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](failure); ok {
			return false, core.Faultf(in.Path, syntax.Line, "this is not well-formed XML: %s", syntax.Msg)
		} else if failure != nil {
			return false, core.Faultf(in.Path, line, "this is not XML with a <%s> element (%v)", root, failure)
		}
		switch t := token.(type) {
		case xml.CharData:
			if len(open) > 0 {
				visit.text(open, t)
			}
		case xml.StartElement:
			open, rooted = append(open, element{strings.ToLower(t.Name.Local), line, t.Attr}), true
			switch {
			case len(open) > MaxDepth:
				err = core.Faultf(in.Path, line, "elements are nested more than %d deep", MaxDepth)
			case !strings.HasPrefix(open[0].name, strings.ToLower(root)):
				err = core.Faultf(in.Path, line, "the root element is <%s>, not <%s>; of XML Evoke reads TimeML (<TimeML>), ACE (<source_file>) and Rich ERE (<deft_ere>)", t.Name.Local, root)
			default:
				err = visit.start(open)
			}
		case xml.EndElement:
			err = visit.end(open)
			open = open[:len(open)-1]
		}
	}
	return false, err
}

// within reports whether the innermost open elements have the names, outermost first.
func within(open []element, names ...string) bool {
	for i, name := range names {
		if at := len(open) - len(names) + i; at < 0 || open[at].name != name {
			return false
		}
	}
	return true
}

// xmlMarks returns a mark for each element at the end of the path of names, with that
// element's text. describe gives the rest, from the elements on the path.
func (in *Source) xmlMarks(root string, path []string, describe func(path []element) (mark, error)) (marks []mark, top element, err error) {
	var text strings.Builder
	found, err := in.walkXML(root, xmlVisitor{
		start: func(open []element) error { top = open[0]; return nil },
		text: func(open []element, data []byte) {
			if within(open, path...) {
				text.Write(data)
			}
		},
		end: func(open []element) error {
			if !within(open, path...) {
				return nil
			}
			m, err := describe(open[len(open)-len(path):])
			if m.line, m.text = open[len(open)-1].line, text.String(); err != nil {
				return core.Faultf(in.Path, m.line, "%v", err)
			}
			marks = append(marks, m)
			text.Reset()
			return nil
		},
	})
	if err == nil && !found {
		err = core.Faultf(in.Path, 0, "the file is empty; get it again")
	}
	return marks, top, err
}
