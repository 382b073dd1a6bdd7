package corpus

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/evoke-nlp/evoke/core/segment"
)

const (
	// ListedCount is how many occurrences a row of a word list stands for, unless it says.
	ListedCount = 4
	// NoEvent is the type of a listed word that is no trigger.
	NoEvent = "O"
	// mostListed bounds the counts of a list together.
	mostListed = 2_000_000
)

// A ListedWord is a row of a word list.
type ListedWord struct {
	// Document holds only the word or phrase, as a trigger unless the row's type is O.
	Document core.Document
	// Count is how many occurrences the row stands for.
	Count int
}

// WordList reads a table with the columns word, type and perhaps count.
func WordList(path string) (list []ListedWord, err error) {
	file, err := scan.Open(path, "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	isList := func(t *scan.Table) bool { return min(t.Column("word"), t.Column("type")) >= 0 }
	t := file.FindTable(scan.TitleRows, isList)
	if t == nil {
		return nil, cmp.Or(file.Err(), file.Faultf(1, "a word list starts with a header such as: word,type,count"))
	}
	total := 0
	spellings := map[string]string{} // of the types, by their lower case
	err = t.Rows(func(line int, row []string) error {
		cell := func(name string) string {
			if i := t.Column(name); i >= 0 {
				return strings.TrimSpace(row[i])
			}
			return ""
		}
		d := core.Document{Text: cell("word")}
		words := slices.Concat(segment.Words(d)...)
		count, err := strconv.ParseFloat(cmp.Or(cell("count"), strconv.Itoa(ListedCount)), 64)
		eventType, folded := cell("type"), strings.ToLower(cell("type"))
		spellings[folded] = cmp.Or(spellings[folded], eventType)
		switch {
		case len(words) == 0 || eventType == "":
			return file.Faultf(line, "want a word and its type, or O for no event, parted by %q", t.Separator)
		case err != nil || count != math.Trunc(count) || count < 1 || float64(total)+count > mostListed:
			return file.Faultf(line, "a count is a whole number from 1, and all together are at most %d", mostListed)
		case strings.EqualFold(eventType, NoEvent):
		case spellings[folded] != eventType:
			return file.Faultf(line, "the type %.60q is %.60q further up; spell it in one way",
				eventType, spellings[folded])
		default:
			d.Triggers = []core.Trigger{{End: utf8.RuneCountInString(d.Text), Text: d.Text, Type: eventType}}
		}
		d.Words = [][]core.Span{words}
		list = append(list, ListedWord{d, int(count)})
		total += int(count)
		return nil
	})
	if err == nil && list == nil {
		err = file.Faultf(0, "the list has no words below its header")
	}
	return list, err
}
