package corpus

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// ace is ACE 2005's .apf.xml, beside its .sgm. Offsets run over the .sgm with its tags
// removed and its entities as they are, and include their end.
var ace = &Format{
	Name:       "ace",
	Extensions: []string{".apf.xml"},
	Matches:    func(in *Source) bool { return in.root() == "source_file" },
	Read:       readACE,
	texts: func(path string) []string {
		if !strings.HasSuffix(plainName(path), ".apf.xml") {
			return nil
		}
		return []string{stem(path), stem(path) + ".ag"} // the annotation tool's own file is no corpus either
	},
}

var sgmTag = regexp.MustCompile(`<[^<>]*>`)

func readACE(in *Source) error {
	marks, _, err := in.xmlMarks("source_file", []string{"event", "event_mention", "anchor", "charseq"}, func(path []element) (mark, error) {
		start, err1 := strconv.Atoi(path[3].attr("start"))
		last, err2 := strconv.Atoi(path[3].attr("end"))
		if err1 != nil || err2 != nil || path[0].attr("type") == "" {
			return mark{}, errors.New("an anchor needs a START and an END, and its event a TYPE")
		}
		return mark{eventType: joinType(path[0]), fragments: []core.Span{{Start: start, End: last + 1}}}, nil
	})
	if err != nil {
		return err
	}
	text, err := in.ownText(".sgm")
	if err != nil {
		return err
	}
	return in.emitMarked(markedUp(in.ID(), sgmTag.ReplaceAllString(text, "")), marks)
}

func joinType(e element) string {
	return strings.TrimSuffix(e.attr("type")+":"+e.attr("subtype"), ":")
}

// isEarlierACEPass reports whether a folder holds a draft of the annotations that ACE
// delivers, finished, in timex2norm or adj beside it.
func isEarlierACEPass(dir string) bool {
	passes := []string{"fp1", "fp2", "adj", "timex2norm"}
	at := slices.Index(passes, filepath.Base(dir))
	return at >= 0 && slices.ContainsFunc(passes[max(at+1, 2):], func(later string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(dir), later))
		return err == nil
	})
}
