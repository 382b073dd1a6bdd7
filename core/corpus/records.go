package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

var (
	jsonExtensions = []string{".json", ".jsonl", ".ndjson", ".jsonlines"}
	jsonStart      = regexp.MustCompile(`^(\[\s*)?\{\s*"`)
)

// isJSON reports whether the file starts as an object or an array of objects. It looks
// at no more lines than it must, since more may not have come yet.
func (in *Source) isJSON() bool {
	for n := 1; ; n++ {
		start := strings.Join(in.Peek(n), "")
		if n == 3 || strings.Trim(start, "[{ ") != "" {
			return jsonStart.MatchString(start)
		}
	}
}

// has reports whether the file's first record has all the keys.
func (in *Source) has(keys ...string) bool {
	if in.first == nil {
		in.first = &record{}
		if in.isJSON() {
			decoder := json.NewDecoder(&lookahead{in: in})
			if in.Peek(1)[0][0] == '[' {
				_, _ = decoder.Token()
			}
			_ = decoder.Decode(in.first) // the reader reports what is wrong
		}
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return (*in.first)[key] == nil })
}

// A lookahead reads a source's lines and leaves them to be read again.
type lookahead struct {
	in              *Source
	line, at, total int
}

func (l *lookahead) Read(p []byte) (int, error) {
	if l.total > MaxBytes || l.line == mostAhead || l.line == len(l.in.ahead) && !l.in.more() {
		return 0, io.EOF
	}
	n := copy(p, l.in.ahead[l.line][l.at:])
	if l.at, l.total = l.at+n, l.total+n; l.at == len(l.in.ahead[l.line]) {
		l.line, l.at = l.line+1, 0
	}
	return n, nil
}

// records visits each object of a file that has one a line, or indented ones, or an
// array of them. A [badRecord] from visit gets the record's place.
func (in *Source) records(visit func(line int, rec record) error) error {
	one := func(line int, text string) error {
		rec, err := parseRecord(text)
		if err != nil {
			return core.Faultf(in.Path, line, `want one whole JSON object a line, such as {"text": "Two men died."}: %v`, err)
		}
		err = visit(line, rec)
		if bad, ok := errors.AsType[badRecord](err); ok {
			return core.Faultf(in.Path, line, "%v", bad.error)
		}
		return err
	}
	if first := in.Peek(1); len(first) == 1 && (first[0][0] == '[' || first[0] == "{") {
		return in.spreadRecords(first[0][0] == '[', one)
	}
	return in.Lines(func(number int, line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		return one(number, line)
	})
}

// A badRecord is what is wrong with a record, without its place.
type badRecord struct{ error }

func bad(errs ...error) error {
	if err := errors.Join(errs...); err != nil {
		return badRecord{err}
	}
	return nil
}

func badf(format string, args ...any) error { return badRecord{fmt.Errorf(format, args...)} }

// spreadRecords reads records that may each take several lines.
func (in *Source) spreadRecords(array bool, visit func(line int, text string) error) error {
	s := &stream{in: in} // gives a line at a time, so its count is where the decoder is
	decoder := json.NewDecoder(s)
	var err error
	if array {
		_, err = decoder.Token()
	}
	for err == nil && decoder.More() {
		var raw json.RawMessage
		if err = decoder.Decode(&raw); err == nil {
			if err := visit(s.lines-strings.Count(string(raw), "\n"), string(raw)); err != nil {
				return err
			}
			s.since = 0
		}
	}
	if array && err == nil {
		_, err = decoder.Token()
	}
	if err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = errors.New("there is more after the array")
		}
	}
	if _, placed := errors.AsType[*core.Fault](err); placed {
		return err
	}
	return core.Faultf(in.Path, s.lines, "want JSON objects, one a line or in one array; this is cut short or is not that (%v)", err)
}

// documents emits the document that convert makes of each record. The first of the keys
// that a record has gives its id; with none, it is named for its file and its number.
func (in *Source) documents(convert func(line int, rec record) (core.Document, error), keys ...string) error {
	count := 0
	return in.records(func(line int, rec record) error {
		id, err := rec.id(keys...)
		if err != nil {
			return bad(err)
		}
		doc, err := convert(line, rec)
		if err != nil {
			return err
		}
		if count, doc.ID = count+1, id; id == "" {
			doc.ID = fmt.Sprintf("%s-%d", in.ID(), count)
		}
		return in.Emit(doc)
	})
}

// sentences is like documents, for records that are parts of one: add joins a record
// to those before it that have the same id.
func (in *Source) sentences(idOf func(record) (string, error), add func(line int, rec record, j *joiner) error) error {
	var j *joiner
	current, count := "", 0
	flush := func() error {
		if j == nil {
			return nil
		}
		count++
		return in.Emit(j.document(cmp.Or(current, fmt.Sprintf("%s-%d", in.ID(), count))))
	}
	err := in.records(func(line int, rec record) error {
		id, err := idOf(rec)
		if err != nil {
			return bad(err)
		}
		if j == nil || id == "" || id != current {
			if err := flush(); err != nil {
				return err
			}
			j, current = &joiner{}, id
		}
		return cmp.Or(add(line, rec, j), j.checkSize(in, line))
	})
	if err != nil {
		return err
	}
	return flush()
}
