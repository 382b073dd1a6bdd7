package main

import (
	"fmt"
	"io"
	"os"
)

// stdout is where every command prints its result. The program fails if any of it was not written.
var stdout = &printer{out: os.Stdout}

// A printer remembers its first failed write, and writes nothing after it.
type printer struct {
	out io.Writer
	err error
}

func (p *printer) Write(data []byte) (n int, err error) {
	if p.err == nil {
		n, p.err = p.out.Write(data)
	}
	return n, p.err
}

func (p *printer) print(args ...any) { _, _ = fmt.Fprint(p, args...) }

func (p *printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

func (p *printer) println(args ...any) { _, _ = fmt.Fprintln(p, args...) }
