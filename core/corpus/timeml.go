package corpus

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// timeML is XML with each trigger in an EVENT element, whose class is its type. The
// document is what the TEXT element holds or, in TimeML 1.0, the root.
var timeML = &format{
	name:       "timeml",
	extensions: []string{".tml", ".xml"},
	matches: func(in *source) bool {
		first := in.peek(1)
		return len(first) == 1 && strings.HasPrefix(first[0], "<") &&
			slices.ContainsFunc(in.peek(5), func(line string) bool { return strings.Contains(line, "<TimeML") })
	},
	read: readTimeML,
}

// maxDepth is the deepest nesting of XML or JSON that is read.
const maxDepth = 1000

// markedText gathers text and the events marked in it.
type markedText struct {
	text     strings.Builder
	length   int
	triggers []core.Trigger
	open     []int // indices of the triggers whose elements have not ended
}

func (m *markedText) begin(class string) {
	m.open = append(m.open, len(m.triggers))
	m.triggers = append(m.triggers, core.Trigger{Start: m.length, Type: class})
}

func (m *markedText) end() {
	m.triggers[m.open[len(m.open)-1]].End = m.length
	m.open = m.open[:len(m.open)-1]
}

func (m *markedText) write(text []byte) {
	m.text.Write(text)
	m.length += utf8.RuneCount(text)
}

func readTimeML(r *reading, in *source) error {
	text, err := in.all()
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // already decoded
	var inside, outside markedText                                                                 // of TEXT
	into, depth, textDepth, hasRoot, hasText := &outside, 0, 0, false, false
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) {
			break
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return core.Faultf(in.path, syntax.Line, "this is not well-formed XML: %s", syntax.Msg)
		} else if err != nil {
			return core.Faultf(in.path, line, "%v", err)
		}
		switch t := token.(type) {
		case xml.CharData:
			if depth > 0 {
				into.write(t)
			}
		case xml.StartElement:
			switch depth++; {
			case depth > maxDepth:
				return core.Faultf(in.path, line, "elements are nested more than %d deep", maxDepth)
			case depth == 1 && !strings.EqualFold(t.Name.Local, "TimeML"):
				return core.Faultf(in.path, line, "the root element is <%s>; of XML formats Evoke reads TimeML, whose root is <TimeML>", t.Name.Local)
			case strings.EqualFold(t.Name.Local, "TEXT") && textDepth == 0:
				if hasText {
					inside.write([]byte("\n\n"))
				}
				into, textDepth, hasText = &inside, depth, true
			case strings.EqualFold(t.Name.Local, "EVENT"):
				class := slices.IndexFunc(t.Attr, func(a xml.Attr) bool { return strings.EqualFold(a.Name.Local, "class") })
				if class < 0 || strings.TrimSpace(t.Attr[class].Value) == "" {
					return core.Faultf(in.path, line, `the EVENT has no class; add one, such as class="OCCURRENCE"`)
				}
				into.begin(strings.TrimSpace(t.Attr[class].Value))
			}
			hasRoot = true
		case xml.EndElement:
			if depth == textDepth {
				into, textDepth = &outside, 0
			} else if strings.EqualFold(t.Name.Local, "EVENT") {
				if into.end(); into.length == into.triggers[len(into.triggers)-1].Start {
					return core.Faultf(in.path, line, "the EVENT marks no text; put it around its trigger")
				}
			}
			depth--
		}
	}
	if !hasRoot {
		return core.Faultf(in.path, 1, "this is not TimeML: it has no <TimeML> element")
	}
	if hasText {
		into = &inside
		if n := len(outside.triggers); n > 0 {
			core.Say(r.ctx, "%s: %d event(s) outside <TEXT> are not part of the document", in.path, n)
		}
	}
	return r.emit(core.Document{ID: stem(in.path), Text: into.text.String(), Triggers: into.triggers})
}
