package corpus

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// MaxBytes is the most that one line, record or document may hold.
	MaxBytes = 256 << 20
	// MaxDepth is the deepest nesting of XML or JSON that is read.
	MaxDepth = 1000
)

// A Source is a file that is being read: its text, unpacked and without its
// byte-order mark, and the way to pass its documents on.
type Source struct {
	Path string

	*reading
	list  *idList
	text  *bufio.Reader
	ahead []string // lines that were peeked at, with their line ends
	err   error    // what ended the reading of lines, io.EOF included
	first *record  // once it has been peeked at
	close func()
	// unlabelled says that the file has no place for triggers.
	unlabelled bool
}

func open(path string) (*Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var data io.Reader = f
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if data, err = gzip.NewReader(f); err != nil {
			return nil, errors.Join(core.Faultf(path, 0, "this is not a gzip file (%v); get it again, or take .gz off its name", err), f.Close())
		}
	}
	in := newSource(path, data)
	in.close = func() { _ = f.Close() }
	return in, nil
}

func newSource(path string, r io.Reader) *Source {
	return &Source{Path: path, text: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
}

// ID returns the id of a file's only document: its name without the extension.
func (in *Source) ID() string { return stem(in.Path) }

var errTooLong = errors.New("too long")

// more reads one further line into ahead, and reports whether there was one.
func (in *Source) more() bool {
	var line []byte
	for in.err == nil && !bytes.HasSuffix(line, []byte("\n")) {
		part, err := in.text.ReadSlice('\n')
		if line = append(line, part...); len(line) > MaxBytes {
			err = errTooLong
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			in.err = err
		}
	}
	if len(line) == 0 || in.err != nil && !errors.Is(in.err, io.EOF) {
		return false
	}
	in.ahead = append(in.ahead, string(line))
	return true
}

// mostAhead is how many lines may be looked at before any is read.
const mostAhead = 1 << 20

// Peek returns up to n of the first lines that are not blank, trimmed, and leaves them to be read.
func (in *Source) Peek(n int) []string {
	var lines []string
	for i := 0; len(lines) < n && i < mostAhead && (i < len(in.ahead) || in.more()); i++ {
		for line := range strings.SplitSeq(in.ahead[i], "\r") {
			if line = strings.TrimSpace(line); line != "" && len(lines) < n {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// next takes the line of that number, with its line end. After the last it returns io.EOF.
func (in *Source) next(number int) (string, error) {
	switch {
	case len(in.ahead) > 0 || in.more():
		line := in.ahead[0]
		if in.ahead[0], in.ahead = "", in.ahead[1:]; !utf8.ValidString(line) || strings.Contains(line, "\x00") && number == 1 {
			return "", core.Faultf(in.Path, number, "this is not UTF-8 text; save the file as UTF-8, and unpack it if it is compressed")
		}
		return line, nil
	case errors.Is(in.err, io.EOF):
		return "", io.EOF
	case errors.Is(in.err, errTooLong):
		return "", core.Faultf(in.Path, number, "the line is longer than %d MiB; split it into several documents", MaxBytes>>20)
	}
	return "", core.Faultf(in.Path, number, "the file is damaged or cut short here (%v); get it again", in.err)
}

// Lines calls visit for each line, without its line end and with its number from 1.
func (in *Source) Lines(visit func(number int, line string) error) error {
	for number := 1; ; {
		raw, err := in.next(number)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for line := range strings.SplitSeq(strings.TrimRight(raw, "\r\n"), "\r") {
			if err := visit(number, line); err != nil {
				return err
			}
			number++
		}
	}
}

// All returns the whole text.
func (in *Source) All() (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, &stream{in: in})
	return text.String(), err
}

// A stream is a source as an io.Reader, for a decoder of records that span lines.
type stream struct {
	in   *Source
	rest string
	// lines counts those begun. since counts the bytes of the record being read.
	lines, since int
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.rest == "" {
		if s.rest, err = s.in.next(s.lines + 1); err != nil {
			return 0, err
		}
		if s.lines, s.since = s.lines+1, s.since+len(s.rest); s.since > MaxBytes {
			return 0, core.Faultf(s.in.Path, s.lines, "one document or record is longer than %d MiB; split it", MaxBytes>>20)
		}
	}
	n = copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

func readText(path string) (string, error) {
	in, err := open(path)
	if err != nil {
		return "", err
	}
	defer in.close()
	return in.All()
}
