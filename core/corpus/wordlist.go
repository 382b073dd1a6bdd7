package corpus

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

const (
	// listedCount is how many occurrences a row of a word list stands for, unless it says.
	listedCount = 4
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
	in, err := open(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	in.reading = &reading{options: Options{Column: "word"}}
	h := in.tableHeader(titleRows)
	if h == nil || h.column("word") < 0 || h.column("type") < 0 {
		return nil, core.Faultf(path, 1, "a word list starts with a header such as: word,type,count")
	}
	rows, err := in.tableRows(h)
	if err != nil {
		return nil, err
	}
	total := 0
	err = rows(func(line int, row []string) error {
		cell := func(name string) string {
			if i := h.column(name); i >= 0 {
				return strings.TrimSpace(row[i])
			}
			return ""
		}
		d := core.Document{Text: cell("word")}
		words := slices.Concat(segment.Words(d)...)
		count, err := strconv.ParseFloat(cmp.Or(cell("count"), strconv.Itoa(listedCount)), 64)
		switch {
		case len(words) == 0 || cell("type") == "":
			return core.Faultf(path, line, "want a word and its type, or O for no event, parted by %q", h.separator)
		case err != nil || !isWhole(&count) || count < 1 || total+int(count) > mostListed:
			return core.Faultf(path, line, "a count is a whole number from 1, and all together are at most %d", mostListed)
		case cell("type") != "O":
			d.Triggers = []core.Trigger{{End: utf8.RuneCountInString(d.Text), Text: d.Text, Type: cell("type")}}
		}
		d.Words = [][]core.Span{words}
		list = append(list, ListedWord{d, int(count)})
		total += int(count)
		return nil
	})
	if err == nil && list == nil {
		err = core.Faultf(path, 0, "the list has no words below its header")
	}
	return list, err
}
