package scan

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

var rootPattern = regexp.MustCompile(`^(?:\s|<\?[^>]*>|<!--[\s\S]*?-->|<![^>]*>)*<(?:\w+:)?(\w+)`)

// Root returns the name of an XML file's root element, or "".
func (f *File) Root() string {
	if !strings.HasPrefix(f.FirstLine(), "<") {
		return ""
	}
	if m := rootPattern.FindStringSubmatch(strings.Join(f.Peek(50), "\n")); m != nil {
		return m[1]
	}
	return ""
}

// An Element is one that has begun.
type Element struct {
	Name  string // in lower case
	Line  int
	attrs []xml.Attr
}

// Attr returns an attribute's value, or "". The case of its name makes no difference.
func (e Element) Attr(name string) string {
	for _, a := range e.attrs {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// An XMLVisitor is told of each part of a document, with the elements that are open.
type XMLVisitor struct {
	Start, End func(open []Element) error
	Text       func(open []Element, text []byte)
}

// WalkXML reads a document whose root's name starts with root. It reports false for an empty file.
func (f *File) WalkXML(root string, visit XMLVisitor) (bool, error) {
	text, err := f.All()
	if err != nil || IsBlank(text) {
		return false, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var open []Element
	for rooted := false; err == nil; {
		token, failure := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(failure, io.EOF) && rooted {
			return true, nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](failure); ok {
			return false, f.Faultf(syntax.Line, "this is not well-formed XML: %s", syntax.Msg)
		} else if failure != nil {
			return false, f.Faultf(line, "this is not XML with a <%s> element (%v)", root, failure)
		}
		switch t := token.(type) {
		case xml.CharData:
			if len(open) > 0 {
				visit.Text(open, t)
			}
		case xml.StartElement:
			rooted = true
			open = append(open, Element{strings.ToLower(t.Name.Local), line, t.Attr})
			switch {
			case len(open) > MaxDepth:
				err = f.Faultf(line, "elements are nested more than %d deep", MaxDepth)
			case !strings.HasPrefix(open[0].Name, strings.ToLower(root)):
				err = f.Faultf(line, "the root element is <%s>, not <%s>; choose with --format", t.Name.Local, root)
			default:
				err = visit.Start(open)
			}
		case xml.EndElement:
			err = visit.End(open)
			open = open[:len(open)-1]
		}
	}
	return false, err
}

// Within reports whether the innermost open elements have the names, outermost first.
func Within(open []Element, names ...string) bool {
	for i, name := range names {
		if at := len(open) - len(names) + i; at < 0 || open[at].Name != name {
			return false
		}
	}
	return true
}
