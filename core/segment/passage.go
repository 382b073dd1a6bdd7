package segment

import (
	"iter"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/evoke-nlp/evoke/core"
)

// A passage is running text that no sentence crosses the ends of: all of a text in
// prose, one line, or one block of a marked-up text.
type passage struct {
	text string
	// pieces says where the text is in the file. The first starts at 0.
	pieces []piece
}

// A piece is the part of a passage from an offset up to the next piece. Offsets count bytes.
type piece struct {
	at        int
	fileStart int
	// fileEnd is set if the piece stands for other characters, as "&" does for "&amp;".
	// Otherwise the piece has the same length in the file.
	fileEnd int
}

// passages yields a document's running text.
func passages(d core.Document) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		b := passageBuilder{file: d.Text, yield: yield}
		switch d.Layout {
		case core.Lines:
			yieldLines(d.Text, yield)
		case core.HTML:
			markup := htmlReader{out: &b}
			markup.read(0, len(d.Text))
		case core.Markdown:
			readMarkdown(&b)
		default:
			yield(passage{text: d.Text, pieces: []piece{{}}})
		}
		b.endPassage()
	}
}

func yieldLines(text string, yield func(passage) bool) {
	isLineEnd := func(r rune) bool {
		return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
	}
	for start := 0; start < len(text); {
		line := text[start:]
		if end := strings.IndexFunc(line, isLineEnd); end >= 0 {
			line = line[:end]
		}
		if !yield(passage{text: line, pieces: []piece{{fileStart: start}}}) {
			return
		}
		_, size := utf8.DecodeRuneInString(text[start+len(line):])
		start += len(line) + size
	}
}

// sentence gives lexemes their places in the file.
func (p passage) sentence(lexemes []lexeme, file *cursor) core.Sentence {
	tokens := make([]core.Token, len(lexemes))
	for i, l := range lexemes {
		start, end := p.inFile(l)
		tokens[i].Text = l.text
		tokens[i].Start = file.runeOffset(max(start, file.bytes))
		tokens[i].End = file.runeOffset(max(end, file.bytes))
	}
	return core.Sentence{Tokens: tokens}
}

// inFile returns a lexeme's offsets in the file's bytes.
func (p passage) inFile(l lexeme) (start, end int) {
	first, last := p.pieceAt(l.start), p.pieceAt(l.end-1)
	start, end = first.fileStart, last.fileEnd
	if first.fileEnd == 0 {
		start += l.start - first.at
	}
	if last.fileEnd == 0 {
		end = last.fileStart + l.end - last.at
	}
	return start, end
}

func (p passage) pieceAt(offset int) piece {
	if len(p.pieces) == 1 {
		return p.pieces[0]
	}
	return p.pieces[sort.Search(len(p.pieces), func(i int) bool { return p.pieces[i].at > offset })-1]
}

// A passageBuilder gathers the text between markup, and yields it a passage at a time.
type passageBuilder struct {
	file  string
	yield func(passage) bool
	done  bool // no more passages are wanted

	text   []byte
	pieces []piece
}

// copy adds a stretch of the file as it is.
func (b *passageBuilder) copy(start, end int) {
	if start == end {
		return
	}
	if !b.continuesAt(start) {
		b.pieces = append(b.pieces, piece{at: len(b.text), fileStart: start})
	}
	b.text = append(b.text, b.file[start:end]...)
}

// continuesAt reports whether the last piece can be lengthened to hold the file from an offset on.
func (b *passageBuilder) continuesAt(offset int) bool {
	if len(b.pieces) == 0 {
		return false
	}
	last := b.pieces[len(b.pieces)-1]
	return last.fileEnd == 0 && last.fileStart+len(b.text)-last.at == offset
}

// replace adds text that stands for a stretch of the file.
func (b *passageBuilder) replace(start, end int, text string) {
	b.pieces = append(b.pieces, piece{at: len(b.text), fileStart: start, fileEnd: end})
	b.text = append(b.text, text...)
}

// separate adds white space that the file does not have. No token ends in it, so it needs no piece.
func (b *passageBuilder) separate(space byte) {
	if len(b.text) > 0 {
		b.text = append(b.text, space)
	}
}

var entity = regexp.MustCompile(`^&(#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z][A-Za-z0-9]{1,31});?`)

// decode adds a stretch of the file, with characters in place of its entities.
func (b *passageBuilder) decode(start, end int) {
	for {
		ampersand := strings.IndexByte(b.file[start:end], '&')
		if ampersand < 0 {
			b.copy(start, end)
			return
		}
		b.copy(start, start+ampersand)
		start += ampersand
		name := entity.FindString(b.file[start:end])
		character := html.UnescapeString(name)
		// The longest entity is two code points. More are left of a name that only starts like one.
		if character == name || utf8.RuneCountInString(character) > 2 || len(scan(character)) > 1 {
			b.copy(start, start+1)
			start++
			continue
		}
		b.replace(start, start+len(name), character)
		start += len(name)
	}
}

func (b *passageBuilder) endPassage() {
	p := passage{text: string(b.text), pieces: b.pieces}
	b.text, b.pieces = nil, nil // so that a long passage is not held twice
	if p.text != "" && !b.done {
		b.done = !b.yield(p)
	}
}
