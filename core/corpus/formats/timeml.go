package formats

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// timeML is XML with each trigger in an EVENT element, whose class is its type. The
// document is what the TEXT element holds or, in TimeML 1.0, the root.
var timeML = &Format{
	Name:       "timeml",
	Extensions: []string{".tml", ".xml"},
	Matches:    func(in *Source) bool { return in.hasRoot("timeml") },
	Read:       readTimeML,
}

// markedText gathers text and the events marked in it.
type markedText struct {
	joiner
	open []int // indices of the triggers whose elements have not ended
}

type timeMLFile struct {
	*Source
	inside, outside markedText // of TEXT
	textDepth       int        // 0 outside TEXT
	hasText         bool
	attributes      map[string]core.Attributes // of each event, by its id
}

func readTimeML(in *Source) error {
	f := &timeMLFile{Source: in, attributes: map[string]core.Attributes{}}
	found, err := in.WalkXML("TimeML", scan.XMLVisitor{
		Start: f.start,
		End:   f.end,
		Text:  func(_ []scan.Element, text []byte) { f.current().write(string(text)) },
	})
	if !found {
		return err
	}
	if !f.hasText {
		return in.Emit(f.outside.document(in.ID()))
	}
	if n := len(f.outside.triggers); n > 0 {
		in.say("%s: %d event(s) outside <TEXT> are not part of the document", in.Path, n)
	}
	return in.Emit(f.inside.document(in.ID()))
}

func (f *timeMLFile) current() *markedText {
	if f.textDepth > 0 {
		return &f.inside
	}
	return &f.outside
}

func (f *timeMLFile) start(open []scan.Element) error {
	switch e := open[len(open)-1]; {
	case e.Name == "text" && f.textDepth == 0:
		if f.hasText {
			f.inside.write("\n\n")
		}
		f.textDepth, f.hasText = len(open), true
	case e.Name == "event" && e.Attr("class") == "":
		return f.Faultf(e.Line, `the EVENT has no class; add one, such as class="OCCURRENCE"`)
	case e.Name == "event":
		m := f.current()
		m.open = append(m.open, len(m.triggers))
		f.attributes[e.Attr("eid")] = timeMLAttributes(e, core.Attributes{})
		m.triggers = append(m.triggers,
			core.Trigger{Start: m.length, Type: e.Attr("class"), Attributes: f.attributes[e.Attr("eid")]})
	case e.Name == "makeinstance" && f.attributes[e.Attr("eventID")] != nil:
		timeMLAttributes(e, f.attributes[e.Attr("eventID")])
	case slices.Contains([]string{"timex3", "signal", "makeinstance", "tlink", "slink", "alink"}, e.Name):
		f.drop(1, droppedAnnotations)
	}
	return nil
}

// timeMLAttributes adds what an EVENT or its MAKEINSTANCE says to the attributes. An event's first instance wins.
func timeMLAttributes(e scan.Element, attributes core.Attributes) core.Attributes {
	for _, name := range []string{"polarity", "modality", "tense", "aspect"} {
		if attributes[name] == "" {
			attributes.Set(name, e.Attr(name))
		}
	}
	return attributes
}

func (f *timeMLFile) end(open []scan.Element) error {
	e := open[len(open)-1]
	if len(open) == f.textDepth {
		f.textDepth = 0
	} else if e.Name == "event" {
		m := f.current()
		t := &m.triggers[m.open[len(m.open)-1]]
		m.open = m.open[:len(m.open)-1]
		t.End = m.length
		if t.End == t.Start {
			return f.Faultf(e.Line, "the EVENT marks no text; put it around its trigger")
		}
	}
	return nil
}
