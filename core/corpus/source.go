package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
)

// MaxBytes is the most that one line, or one file that is a single document, may hold.
const MaxBytes = 256 << 20

// A source is a file's text, without its byte-order mark.
type source struct {
	path  string
	text  *bufio.Reader
	ahead []string // lines that were peeked at, with their line ends
	err   error    // what ended the reading of lines, io.EOF included
	close func()
}

func open(path string) (*source, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	in := newSource(path, f)
	in.close = func() { _ = f.Close() }
	return in, nil
}

func newSource(path string, r io.Reader) *source {
	return &source{path: path, text: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
}

var errTooLong = errors.New("too long")

// more reads one further line into ahead, and reports whether there was one.
func (in *source) more() bool {
	var line []byte
	for in.err == nil && !bytes.HasSuffix(line, []byte("\n")) {
		part, err := in.text.ReadSlice('\n')
		if line = append(line, part...); len(line) > MaxBytes {
			line, err = nil, errTooLong
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			in.err = err
		}
	}
	if len(line) > 0 {
		in.ahead = append(in.ahead, string(line))
	}
	return len(line) > 0
}

// peek returns up to n of the first lines that are not blank, trimmed.
func (in *source) peek(n int) []string {
	var lines []string
	for i := 0; len(lines) < n && (i < len(in.ahead) || in.more()); i++ {
		if line := strings.TrimSpace(in.ahead[i]); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// rawLines calls visit for each line, with its line end and its number from 1.
func (in *source) rawLines(visit func(number int, line string) error) error {
	number := 1
	for ; len(in.ahead) > 0 || in.more(); number++ {
		line := in.ahead[0]
		in.ahead = in.ahead[1:]
		if !utf8.ValidString(line) {
			return core.Faultf(in.path, number, "this is not UTF-8 text; save the file as UTF-8, and unpack it if it is compressed")
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(in.err, io.EOF):
		return nil
	case errors.Is(in.err, errTooLong):
		return core.Faultf(in.path, number, "the line is longer than %d MiB; split it into several documents", MaxBytes>>20)
	}
	return core.Faultf(in.path, number, "%v", in.err)
}

// lines is like rawLines, without the line ends, which may also be lone carriage returns.
func (in *source) lines(visit func(number int, line string) error) error {
	number := 0
	return in.rawLines(func(_ int, raw string) error {
		for line := range strings.SplitSeq(strings.TrimRight(raw, "\r\n"), "\r") {
			number++
			if err := visit(number, line); err != nil {
				return err
			}
		}
		return nil
	})
}

// all returns the whole text.
func (in *source) all() (string, error) {
	var text strings.Builder
	err := in.rawLines(func(number int, line string) error {
		if text.WriteString(line); text.Len() > MaxBytes {
			return core.Faultf(in.path, number, "the document is longer than %d MiB; split it into several files", MaxBytes>>20)
		}
		return nil
	})
	return text.String(), err
}
