package formats

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// ERE is TAC KBP's Rich ERE. Offsets run over the source with its tags.
var ERE = &Format{
	Name: "ere",
	Extensions: []string{ // from the fullest annotation
		".rich_ere.xml", ".event_hoppers.xml", ".event_hopper.xml", ".event_nuggets.xml", ".event_nugget.xml",
	},
	Matches: func(in *Source) bool { return in.hasRoot("deft_ere") },
	Read:    readERE,
	texts: func(path string) []string {
		return []string{scan.Stem(path), excerpt.ReplaceAllString(scan.Stem(path), "")}
	},
}

// excerpt matches the end of the name of a file that annotates part of its source: the
// offsets of that part's first and last character.
var excerpt = regexp.MustCompile(`_(\d{1,9})-(\d{1,9})$`)

var ereXML = standoffXML{
	root:   "deft_ere",
	end:    endEREElement,
	others: []string{"entity_mention", "relation_mention", "filler"},
}

// realis is the attribute that says whether an event is actual, generic or other.
const realis = "realis"

func endEREElement(f *standoffFile, open []scan.Element, text string) error {
	e := open[len(open)-1]
	start, err1 := strconv.Atoi(e.Attr("offset"))
	length, err2 := strconv.Atoi(e.Attr("length"))
	span := mark{line: e.Line}
	if err1 == nil && err2 == nil {
		span.fragments = []core.Span{{Start: start, End: start + length}}
	}
	switch {
	case scan.Within(open, "event_mention", "trigger"):
		event := open[len(open)-2]
		if span.fragments == nil || event.Attr("type") == "" {
			return errors.New("a trigger needs an offset and a length, and its event_mention a type")
		}
		span.text = text
		f.setTrigger(span.as(joinType(event)))
		f.open.attributes.Set(realis, event.Attr(realis))
	case scan.Within(open, "event_mention", "em_arg"):
		id := cmp.Or(e.Attr("entity_mention_id"), e.Attr("filler_id"))
		f.references = append(f.references, reference{len(f.marks), e.Line, e.Attr("role"), id})
	case e.Name == "entity_mention" || e.Name == "filler":
		f.spans[e.Attr("id")] = span
	case e.Name == "event_mention":
		f.closeEvent()
	}
	return nil
}

func readERE(in *Source) error {
	marks, root, err := in.xmlMarks(ereXML)
	if err != nil {
		return err
	}
	stem := scan.Stem(in.Path)
	text, err := in.sourceText(root.Line, stem)
	if err != nil {
		text, err = in.sourceText(root.Line, excerpt.ReplaceAllString(stem, ""), root.Attr("doc_id"))
		if m := excerpt.FindStringSubmatch(stem); m != nil {
			first, _ := strconv.Atoi(m[1]) // digits
			last, _ := strconv.Atoi(m[2])
			text = onlyExcerpt(text, first, last+1)
		}
	}
	if err != nil {
		return err
	}
	return in.emitMarkedUp(in.ID(), text, marks)
}

// onlyExcerpt returns part of a text, after as many spaces as keep its offsets those of the whole.
func onlyExcerpt(text string, start, end int) string {
	index := core.NewTextIndex(text)
	end = min(end, index.Len())
	start = min(start, end)
	return strings.Repeat(" ", start) + index.Slice(start, end)
}
