// Package scan reads the syntax of files: lines, JSON and Parquet records, tables and XML.
// It knows nothing of documents.
package scan

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// MaxBytes is the most that one line, record or document may hold.
	MaxBytes = 64 << 20
	// MaxDepth is the deepest nesting of XML or JSON that is read.
	MaxDepth = 1000
)

// A File is being read: unpacked, decoded and without its byte-order mark. Its start can
// be looked at any number of times before the whole is read, once.
type File struct {
	Path string

	encoding string
	disk     *os.File // nil for a stream
	size     int64    // on disk; 0 unless the file is a regular one
	packed   bool
	raw      *bufio.Reader

	text  io.Reader // raw, decoded; nil until it is first needed
	lines int       // line feeds that have come from text
	err   error     // what ended text, io.EOF included
	ahead []byte    // taken from text, and not yet read

	head    head
	sample  *sample
	parquet *parquetFile
}

// Open opens a file, which may be gzipped. The encoding is a name such as windows-1252, or empty.
func Open(path, encoding string) (*File, error) {
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var data io.Reader = disk
	packed := strings.EqualFold(filepath.Ext(path), ".gz")
	if packed {
		if data, err = gzip.NewReader(disk); err != nil {
			fault := core.Faultf(path, 0, "this is not a gzip file (%v); get it again, or take .gz off its name", err)
			return nil, errors.Join(fault, disk.Close())
		}
	}
	f := Stream(path, data, encoding)
	f.disk, f.packed = disk, packed
	if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
		f.size = info.Size()
	}
	return f, nil
}

// Stream is like [Open], for data that can be read only once and may be slow to come.
func Stream(name string, data io.Reader, encoding string) *File {
	return &File{Path: name, raw: bufio.NewReader(data), encoding: encoding}
}

// Reopen returns the file again from its start, or nil if it is a stream.
func (f *File) Reopen() (*File, error) {
	if f.size == 0 {
		return nil, nil
	}
	return Open(f.Path, f.encoding)
}

// Close closes the file.
func (f *File) Close() {
	if f.disk != nil {
		_ = f.disk.Close() // it was only read
	}
}

// Faultf returns a [core.Fault] at a line of the file.
func (f *File) Faultf(line int, format string, args ...any) error {
	return core.Faultf(f.Path, line, format, args...)
}

// TooLong returns the fault of a line, record or document of more than [MaxBytes].
func (f *File) TooLong(line int, what string) error {
	return f.Faultf(line, "the %s is longer than %d MiB; split it into several documents", what, MaxBytes>>20)
}

// Err returns what went wrong while the file's start was looked at, if anything did.
func (f *File) Err() error {
	if errors.Is(f.err, io.EOF) {
		return nil
	}
	return f.err
}

// Read reads the text, as UTF-8.
func (f *File) Read(p []byte) (int, error) {
	if len(f.ahead) == 0 {
		f.ahead = nil
		return f.decode(p)
	}
	n := copy(p, f.ahead)
	f.ahead = f.ahead[n:]
	return n, nil
}

// lookFurther adds to what is ahead, and reports whether there may be more.
func (f *File) lookFurther() bool {
	const least = 4096
	if cap(f.ahead)-len(f.ahead) < least {
		f.ahead = slices.Grow(f.ahead, max(least, len(f.ahead)))
	}
	n, err := f.decode(f.ahead[len(f.ahead):cap(f.ahead)])
	f.ahead = f.ahead[:len(f.ahead)+n]
	return n > 0 || err == nil
}

// A lookahead reads a file's text and leaves it to be read again.
type lookahead struct {
	file *File
	at   int
}

func (l *lookahead) Read(p []byte) (int, error) {
	if l.at == len(l.file.ahead) && !l.file.lookFurther() {
		return 0, l.file.err
	}
	n := copy(p, l.file.ahead[l.at:])
	l.at += n
	return n, nil
}

// All returns the whole text.
func (f *File) All() (string, error) {
	var text strings.Builder
	text.Grow(int(min(f.size, MaxBytes)))
	buffer := make([]byte, 4096)
	for {
		n, err := f.Read(buffer)
		if !appendWithin(&text, buffer[:n]) {
			return "", f.TooLong(0, "text")
		}
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
	}
}

// appendWithin appends to a text, unless that would make it longer than [MaxBytes].
func appendWithin(text *strings.Builder, more []byte) bool {
	if text.Len()+len(more) > MaxBytes {
		return false
	}
	text.Grow(len(more)) // which doubles, and so leaves less garbage than Write alone
	text.Write(more)
	return true
}

// ReadText returns the whole text of a file.
func ReadText(path, encoding string) (string, error) {
	f, err := Open(path, encoding)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return f.All()
}

// startsWith reports whether the file's bytes, before any is decoded, start with a prefix.
func (f *File) startsWith(prefix string) bool {
	for n := 1; n <= len(prefix); n++ { // a byte at a time, so as not to wait for a slow stream
		start, _ := f.raw.Peek(n) // an error comes again when the file is read
		if !bytes.Equal(start, []byte(prefix[:n])) {
			return false
		}
	}
	return true
}
