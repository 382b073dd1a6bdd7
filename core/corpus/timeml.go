package corpus

import (
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// timeML is XML with each trigger in an EVENT element, whose class is its type. The
// document is what the TEXT element holds or, in TimeML 1.0, the root.
var timeML = &Format{
	Name:       "timeml",
	Extensions: []string{".tml", ".xml"},
	Matches:    func(in *Source) bool { return in.root() == "timeml" },
	Read:       readTimeML,
}

// markedText gathers text and the events marked in it.
type markedText struct {
	text     strings.Builder
	length   int
	triggers []core.Trigger
	open     []int // indices of the triggers whose elements have not ended
}

func (m *markedText) write(text []byte) {
	m.text.Write(text)
	m.length += utf8.RuneCount(text)
}

func readTimeML(in *Source) error {
	var inside, outside markedText // of TEXT
	into, textDepth, hasText := &outside, 0, false
	found, err := in.walkXML("TimeML", xmlVisitor{
		text: func(_ []element, text []byte) { into.write(text) },
		start: func(open []element) error {
			switch e := open[len(open)-1]; {
			case e.name == "text" && textDepth == 0:
				if hasText {
					inside.write([]byte("\n\n"))
				}
				into, textDepth, hasText = &inside, len(open), true
			case e.name == "event" && e.attr("class") == "":
				return core.Faultf(in.Path, e.line, `the EVENT has no class; add one, such as class="OCCURRENCE"`)
			case e.name == "event":
				into.open = append(into.open, len(into.triggers))
				into.triggers = append(into.triggers, core.Trigger{Start: into.length, Type: e.attr("class")})
			}
			return nil
		},
		end: func(open []element) error {
			if e := open[len(open)-1]; len(open) == textDepth {
				into, textDepth = &outside, 0
			} else if e.name == "event" {
				t := &into.triggers[into.open[len(into.open)-1]]
				if t.End, into.open = into.length, into.open[:len(into.open)-1]; t.End == t.Start {
					return core.Faultf(in.Path, e.line, "the EVENT marks no text; put it around its trigger")
				}
			}
			return nil
		},
	})
	if !found {
		return err
	}
	if hasText {
		into = &inside
		if n := len(outside.triggers); n > 0 {
			core.Say(in.ctx, "%s: %d event(s) outside <TEXT> are not part of the document", in.Path, n)
		}
	}
	return in.Emit(core.Document{ID: in.ID(), Text: into.text.String(), Triggers: into.triggers})
}
