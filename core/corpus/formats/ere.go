package formats

import (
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
	root:     "deft_ere",
	path:     []string{"event_mention", "trigger"},
	argument: "em_arg",
	others:   []string{"entity_mention", "relation_mention", "filler"},
	describe: func(path []scan.Element) (mark, error) {
		start, err1 := strconv.Atoi(path[1].Attr("offset"))
		length, err2 := strconv.Atoi(path[1].Attr("length"))
		if err1 != nil || err2 != nil || path[0].Attr("type") == "" {
			return mark{}, errors.New("a trigger needs an offset and a length, and its event_mention a type")
		}
		return mark{
			eventType: joinType(path[0]),
			fragments: []core.Span{{Start: start, End: start + length}},
			extra:     realisField(path[0].Attr("realis")),
		}, nil
	},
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

// realisField returns a trigger's Extra.
func realisField(realis string) string {
	if realis == "" {
		return ""
	}
	return `{"realis":` + scan.String(realis).Raw + "}"
}
