package scan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*"|^\[\s*\]$`)

// HasRecords reports whether the file is Parquet, or starts as a JSON object or an array
// of them. It looks at no more lines than it must, since more may not have come yet.
func (f *File) HasRecords() bool {
	for n := 1; !f.IsParquet(); n++ {
		start := strings.Join(f.Peek(n), "")
		if n == 3 || strings.Trim(start, "[{ ") != "" {
			return jsonStart.MatchString(start)
		}
	}
	return true
}

// The sample of a file ends after so many records, or with the record that passes so many bytes.
const (
	sampleRecords = 500
	sampleBytes   = 1 << 20
)

type sample struct {
	records []Record
	err     error // what cut it short
}

var errEnough = errors.New("enough")

// Sample returns the first records, and leaves them to be read. Of a stream it returns only
// one, since the next may be long in coming. The error is that of a bad record among them.
func (f *File) Sample() ([]Record, error) {
	if f.sample != nil {
		return f.sample.records, f.sample.err
	}
	s := &sample{}
	f.sample = s
	if !f.HasRecords() {
		return nil, nil
	}
	size := 0
	s.err = f.records(&lookahead{file: f}, func(rec Record) error {
		s.records = append(s.records, rec)
		for _, value := range rec.Fields {
			size += len(value.Raw)
		}
		if f.size == 0 || len(s.records) == sampleRecords || size > sampleBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(s.err, errEnough) {
		s.err = nil
	}
	return s.records, s.err
}

// Records visits each row of a Parquet file, or each object of a JSON file. The objects
// may be one a line, indented, or in one array.
func (f *File) Records(visit func(Record) error) error {
	f.sample = &sample{} // its memory is free to go
	return f.records(f, visit)
}

func (f *File) records(text io.Reader, visit func(Record) error) error {
	if f.IsParquet() {
		return f.parquetRecords(visit)
	}
	s := &splitter{file: f, text: bufio.NewReader(text), line: 1}
	for {
		if found, err := s.seekObject(); !found {
			return err
		}
		line := s.line
		object, err := s.object()
		if err != nil {
			return err
		}
		rec, err := parseRecord(f.Path, line, object)
		if err != nil {
			return err
		}
		if err := visit(rec); err != nil {
			return err
		}
	}
}

// A splitter cuts JSON into its outermost objects, and counts lines. It holds one object at
// a time, even if the whole file is one line.
type splitter struct {
	file    *File
	text    *bufio.Reader
	line    int
	inArray bool
}

// seekObject reads up to the next opening brace, and reports whether there is one.
func (s *splitter) seekObject() (bool, error) {
	for {
		c, _, err := s.text.ReadRune()
		switch {
		case errors.Is(err, io.EOF) && s.inArray:
			return false, notARecord(s.file.Path, s.line, "the array is cut short")
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case c == '{':
			return true, s.text.UnreadRune()
		case c == '\n':
			s.line++
		case c == '[' && !s.inArray, c == ']' && s.inArray:
			s.inArray = !s.inArray
		case !strings.ContainsRune(" \t\r,\ufeff", c):
			return false, notARecord(s.file.Path, s.line, fmt.Sprintf("this starts with %q", c))
		}
	}
}

// object reads from an opening brace to the one that closes it.
func (s *splitter) object() (string, error) {
	var object strings.Builder
	var state brackets
	start := s.line
	for {
		if _, err := s.text.Peek(1); errors.Is(err, io.EOF) {
			return "", notARecord(s.file.Path, start, "this one is cut short")
		} else if err != nil {
			return "", err
		}
		chunk, _ := s.text.Peek(s.text.Buffered()) // which is there
		n, problem := state.advance(chunk)
		if problem != "" {
			return "", notARecord(s.file.Path, start, problem)
		}
		if !appendWithin(&object, chunk[:n]) {
			return "", s.file.TooLong(start, "record")
		}
		_, _ = s.text.Discard(n)
		if state.depth == 0 {
			s.line += state.lines
			return object.String(), nil
		}
	}
}

// brackets follows the nesting of JSON.
type brackets struct {
	depth, lines    int
	quoted, escaped bool
}

// advance returns how many bytes it takes to close the outermost bracket, or else all.
func (b *brackets) advance(chunk []byte) (n int, problem string) {
	for i, c := range chunk {
		switch {
		case b.escaped:
			b.escaped = false
		case c == '"':
			b.quoted = !b.quoted
		case c == '\n' && b.quoted:
			return i, `this one has a line break within a string; close the string, or write the break as \n`
		case b.quoted:
			b.escaped = c == '\\'
		case c == '\n':
			b.lines++
		case c == '[' || c == '{':
			b.depth++
			if b.depth > MaxDepth {
				return i, fmt.Sprintf("this one is nested more than %d deep", MaxDepth)
			}
		case c == ']' || c == '}':
			b.depth--
			if b.depth == 0 {
				return i + 1, ""
			}
		}
	}
	return len(chunk), ""
}
