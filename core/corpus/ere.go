package corpus

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// ere is TAC KBP's Rich ERE. Offsets run over the source with its tags.
var ere = &Format{
	Name:       "ere",
	Extensions: []string{".rich_ere.xml", ".event_nuggets.xml", ".event_hoppers.xml"},
	Matches:    func(in *Source) bool { return strings.HasPrefix(in.root(), "deft_ere") },
	Read:       readERE,
	texts: func(path string) []string {
		if name := plainName(path); !annotationName.MatchString(name) || strings.HasSuffix(name, ".apf.xml") {
			return nil
		}
		return ereIDs(path)
	},
}

var excerpt = regexp.MustCompile(`_\d+-\d+$`)

// ereIDs returns what a file's source may be called: some files are named for an excerpt of it.
func ereIDs(path string) []string {
	return []string{stem(path), excerpt.ReplaceAllString(stem(path), "")}
}

func readERE(in *Source) error {
	marks, root, err := in.xmlMarks("deft_ere", []string{"event_mention", "trigger"}, func(path []element) (mark, error) {
		start, err1 := strconv.Atoi(path[1].attr("offset"))
		length, err2 := strconv.Atoi(path[1].attr("length"))
		if err1 != nil || err2 != nil || path[0].attr("type") == "" {
			return mark{}, errors.New("a trigger needs an offset and a length, and its event_mention a type")
		}
		return mark{eventType: joinType(path[0]), fragments: []core.Span{{Start: start, End: start + length}}}, nil
	})
	if err != nil {
		return err
	}
	text, err := in.sourceText(root.line, append(ereIDs(in.Path), root.attr("doc_id"))...)
	if err != nil {
		return err
	}
	return in.emitMarked(markedUp(in.ID(), text), marks)
}
