package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var xmlEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// CheckEncoding returns an error unless the name is that of an encoding.
func CheckEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil {
		return fmt.Errorf("unknown encoding %.40q; give --encoding a name such as "+
			"utf-8, windows-1252, iso-8859-2, utf-16le, gbk or shift_jis", name)
	}
	return nil
}

// declaredEncoding returns the encoding that the user named, or else the XML declaration's.
func (f *File) declaredEncoding() (encoding.Encoding, error) {
	name := f.encoding
	if name == "" && f.startsWith("<?xml") {
		const longestDeclaration = 200
		start, _ := f.raw.Peek(longestDeclaration) // the file may be shorter
		m := xmlEncoding.FindSubmatch(start)
		if m != nil && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) { // UTF-16 would not have matched
			name = string(m[1])
		}
	}
	if name == "" {
		return encoding.Nop, nil
	}
	if err := CheckEncoding(name); err != nil {
		return nil, f.Faultf(1, "%v", err)
	}
	declared, err := htmlindex.Get(name)
	if declared == unicode.UTF8 { // whose decoder would hide bad bytes
		return encoding.Nop, nil
	}
	return declared, err
}

// decode reads on in the text. Any error but io.EOF is a fault, with its line.
func (f *File) decode(p []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	first := f.text == nil
	if first {
		declared, err := f.declaredEncoding()
		if err != nil {
			f.err = err
			return 0, err
		}
		decoder := transform.Chain(unicode.BOMOverride(declared.NewDecoder()), encoding.UTF8Validator)
		f.text = transform.NewReader(f.raw, decoder)
	}
	n, err := f.text.Read(p)
	firstLine, _, _ := bytes.Cut(p[:n], []byte("\n"))
	f.lines += bytes.Count(p[:n], []byte("\n"))
	switch {
	case first && bytes.IndexByte(firstLine, 0) >= 0:
		n = 0
		f.err = f.Faultf(1, "this is not UTF-8 text; unpack the file if it is compressed, save a workbook as CSV, "+
			"or name the encoding, such as --encoding utf-16le")
	case errors.Is(err, encoding.ErrInvalidUTF8):
		f.err = f.Faultf(f.lines+1, "this is not UTF-8 text; name its encoding with --encoding "+
			"(Excel and Windows most likely wrote Windows-1252: --encoding windows-1252), or save it as UTF-8")
	case err != nil && !errors.Is(err, io.EOF):
		f.err = f.Faultf(f.lines+1, "the file is damaged or cut short here (%v); get it again", err)
	default:
		f.err = err
	}
	return n, f.err
}
