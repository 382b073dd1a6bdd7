package formats

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// ACE is ACE 2005's .apf.xml, beside its .sgm. Offsets run over the .sgm with its tags
// removed and its entities as they are, and include their end.
var ACE = &Format{
	Name:       "ace",
	Extensions: []string{".apf.xml"},
	Matches:    func(in *Source) bool { return in.hasRoot("source_file") },
	Read:       readACE,
	texts: func(path string) []string {
		return []string{scan.Stem(path), scan.Stem(path) + ".ag"} // the annotation tool's own file is no corpus either
	},
}

var aceXML = standoffXML{
	root:   "source_file",
	end:    endACEElement,
	others: []string{"entity_mention", "relation_mention", "value_mention", "timex2_mention"},
}

func endACEElement(f *standoffFile, open []scan.Element, text string) error {
	e := open[len(open)-1]
	start, err1 := strconv.Atoi(e.Attr("start"))
	last, err2 := strconv.Atoi(e.Attr("end"))
	span := mark{line: e.Line, text: text}
	if err1 == nil && err2 == nil {
		span.fragments = []core.Span{{Start: start, End: last + 1}}
	}
	switch {
	case scan.Within(open, "event", "event_mention", "anchor", "charseq"):
		event := open[len(open)-4]
		if span.fragments == nil || event.Attr("type") == "" {
			return errors.New("an anchor needs a START and an END, and its event a TYPE")
		}
		f.setTrigger(span.as(joinType(event)))
		for _, name := range []string{"polarity", "modality", "genericity", "tense"} {
			f.open.attributes.Set(name, event.Attr(name))
		}
	case scan.Within(open, "event_mention_argument", "extent", "charseq"):
		f.open.arguments = append(f.open.arguments, span.as(open[len(open)-3].Attr("role")))
	case e.Name == "event_mention":
		f.closeEvent()
	}
	return nil
}

var (
	sgmTag = regexp.MustCompile(`<[^<>]*>`)
	// aceField matches what is said about a text, and is not part of it.
	aceField = regexp.MustCompile(
		`(?i)<(?:DOCID|DOCNO|DOCTYPE|DATETIME|ENDTIME|HEADLINE|POSTER|POSTDATE|SPEAKER|SUBJECT)\b[^<>]*>([^<]*)`)
)

func readACE(in *Source) error {
	marks, _, err := in.xmlMarks(aceXML)
	if err != nil {
		return err
	}
	sgm, err := in.ownText(".sgm")
	if err != nil {
		return err
	}
	d := core.Document{ID: in.ID(), Text: sgmTag.ReplaceAllString(sgm, "")}
	if err := in.place(&d, marks, CodePoints, adviceForFiles); err != nil {
		return err
	}
	in.splitVisible(&d, withoutFields(sgm, d.Triggers))
	return in.Emit(d)
}

// withoutFields returns the text of an .sgm with line breaks in place of each field that has no trigger.
func withoutFields(sgm string, triggers []core.Trigger) string {
	var starts []int
	for _, t := range triggers {
		starts = append(starts, t.Start)
	}
	slices.Sort(starts)
	var j joiner
	at := 0
	for _, m := range aceField.FindAllStringSubmatchIndex(sgm, -1) {
		j.write(sgmTag.ReplaceAllString(sgm[at:m[2]], ""))
		field := sgm[m[2]:m[3]]
		length := utf8.RuneCountInString(field)
		if next, _ := slices.BinarySearch(starts, j.length); next == len(starts) || starts[next] >= j.length+length {
			field = strings.Repeat("\n", length)
		}
		j.write(field)
		at = m[3]
	}
	j.write(sgmTag.ReplaceAllString(sgm[at:], ""))
	return j.text.String()
}

// IsEarlierACEPass reports whether a folder holds a draft of the annotations that ACE
// delivers, finished, in timex2norm or adj beside it.
func IsEarlierACEPass(dir string) bool {
	passes := []string{"fp1", "fp2", "adj", "timex2norm"}
	at := slices.Index(passes, filepath.Base(dir))
	return at >= 0 && slices.ContainsFunc(passes[max(at+1, 2):], func(later string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(dir), later))
		return err == nil
	})
}
