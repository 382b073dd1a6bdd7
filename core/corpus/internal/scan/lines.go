package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// A Line is a line of a file, without its line end.
type Line struct {
	Number int // from 1
	Text   string
}

// headBytes is how much of a file's start [File.Head] looks at.
const headBytes = 1 << 20

// A head is the lines that have been looked at.
type head struct {
	lines   []Line
	count   int // with the blank ones
	at      int // in File.ahead
	afterCR bool
}

// Head returns up to n of the first lines that are not blank, and leaves them to be read.
// It looks at the first MiB, and cuts a line that runs past that.
func (f *File) Head(n int) []Line {
	if f.IsParquet() {
		return nil
	}
	h := &f.head
	for len(h.lines) < n {
		end := f.lineEnd(h.at)
		if h.at >= min(len(f.ahead), headBytes) {
			break
		}
		text := string(f.ahead[h.at:end])
		ended := end < len(f.ahead)
		secondHalfOfCRLF := h.afterCR && text == "" && ended && f.ahead[end] == '\n'
		if !secondHalfOfCRLF {
			h.count++
		}
		if strings.TrimSpace(text) != "" {
			h.lines = append(h.lines, Line{h.count, text})
		}
		h.afterCR = ended && f.ahead[end] == '\r'
		h.at = end + 1
	}
	return slices.Clone(h.lines[:min(n, len(h.lines))])
}

// lineEnd looks ahead to where the line that starts at a byte ends.
func (f *File) lineEnd(start int) int {
	for searched := start; ; {
		seen := f.ahead[:min(len(f.ahead), headBytes)]
		if searched < len(seen) {
			if i := bytes.IndexAny(seen[searched:], "\r\n"); i >= 0 {
				return searched + i
			}
			searched = len(seen)
		}
		if len(seen) == headBytes || !f.lookFurther() {
			return len(seen)
		}
	}
}

// Peek is like [File.Head], but returns only the lines' text, trimmed.
func (f *File) Peek(n int) []string {
	var lines []string
	for _, line := range f.Head(n) {
		lines = append(lines, strings.TrimSpace(line.Text))
	}
	return lines
}

// FirstLine returns the first line that is not blank, trimmed, or "".
func (f *File) FirstLine() string { return strings.Join(f.Peek(1), "") }

// IsEmpty reports whether the file holds nothing but white space.
func (f *File) IsEmpty() bool {
	return len(f.Head(1)) == 0 && errors.Is(f.err, io.EOF) && len(f.ahead) < headBytes
}

// Lines calls visit for each line, without its line end and with its number from 1.
func (f *File) Lines(visit func(number int, line string) error) error {
	lines := f.lineReader()
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(line.Number, line.Text); err != nil {
			return err
		}
	}
}

// A lineReader gives lines that end in LF, CRLF or CR.
type lineReader struct {
	file    *File
	text    *bufio.Reader
	count   int
	pending []Line
}

func (f *File) lineReader() *lineReader { return &lineReader{file: f, text: bufio.NewReader(f)} }

// next returns the next line or, after the last, io.EOF.
func (r *lineReader) next() (Line, error) {
	if len(r.pending) == 0 {
		text, err := r.toLineFeed()
		if err != nil {
			return Line{}, err
		}
		text = strings.TrimRight(text, "\r\n")
		if !strings.Contains(text, "\r") {
			r.count++
			return Line{r.count, text}, nil
		}
		for part := range strings.SplitSeq(text, "\r") {
			r.count++
			r.pending = append(r.pending, Line{r.count, part})
		}
	}
	line := r.pending[0]
	r.pending = r.pending[1:]
	return line, nil
}

func (r *lineReader) toLineFeed() (string, error) {
	var text strings.Builder
	for {
		part, err := r.text.ReadSlice('\n')
		switch {
		case !appendWithin(&text, part):
			return "", r.file.TooLong(r.count+1, "line")
		case errors.Is(err, io.EOF) && text.Len() > 0:
			return text.String(), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return text.String(), err
		}
	}
}

// unread puts lines back, to be given again.
func (r *lineReader) unread(lines []Line) {
	if len(lines) > 0 {
		r.pending = slices.Concat(lines, r.pending)
	}
}
