package segment

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A syntax tree takes many times the memory of its text, so a long file is parsed in chunks.
const (
	// chunkBytes is the usual size of a chunk.
	chunkBytes = 32 << 10
	// largestChunk is the size past which even a table or a quotation is cut.
	largestChunk = 128 << 10
)

const markdownSpace = " \t\r\n"

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()
})

// frontMatter matches a byte-order mark, and the YAML or TOML settings that open a page.
var frontMatter = regexp.MustCompile(
	`^\x{feff}?((---|\+\+\+)[ \t]*\r?\n[\w-]+ *[:=].*\n(?s:.*?\n)??(---|\+\+\+|\.\.\.)[ \t]*(\r?\n|$))?`)

// A markdownReader finds the running text of Markdown.
type markdownReader struct {
	out  *passageBuilder
	html htmlReader
	// references holds the link definitions of all chunks.
	references map[string]parser.Reference
}

// A chunk is a parsed part of the file.
type chunk struct {
	root  ast.Node
	start int // in the file; the offsets of the nodes count from here
	end   int
	cut   bool // it ends inside a block
}

func readMarkdown(out *passageBuilder) {
	r := markdownReader{out: out, html: htmlReader{out: out}, references: map[string]parser.Reference{}}
	file := out.file
	body := len(frontMatter.FindString(file[:min(len(file), chunkBytes)]))
	if len(file) > chunkBytes && strings.Contains(file, "]:") {
		for at := body; at < len(file); { // a link may come chunks before its definition
			at = r.parse(at).end
		}
	}
	for c := (chunk{end: body}); c.end < len(file) && !out.done; {
		continued := c.cut
		c = r.parse(c.end)
		r.read(c, continued)
	}
}

// parse parses whole blocks from an offset on, or the first part of a very long one.
func (r *markdownReader) parse(start int) chunk {
	file := r.out.file
	for size := chunkBytes; ; size *= 2 {
		end := chunkEnd(file, start+size)
		source := file[start:end]
		shared := sharedReferences{parser.NewContext(), r.references}
		root := markdownParser().Parse(text.NewReader([]byte(source)), parser.WithContext(shared))
		last := root.LastChild()
		if end == len(file) || last == nil {
			return chunk{root: root, start: start, end: end}
		}
		if last.Kind() == ast.KindList {
			last = last.LastChild()
		}
		// The last block may go on, so it is left for the next chunk.
		if line := strings.LastIndexByte(source[:max(last.Pos(), 0)], '\n') + 1; line > 0 {
			last.Parent().RemoveChild(last.Parent(), last)
			return chunk{root: root, start: start, end: start + line}
		}
		if !last.IsRaw() && (last.Kind() == ast.KindParagraph || size >= largestChunk) {
			return chunk{root: root, start: start, end: end, cut: true}
		}
	}
}

// chunkEnd returns the first place from an offset on where a word or markup starts, or the
// text's length. So an image that is embedded in its link is not cut.
func chunkEnd(text string, offset int) int {
	rest := text[min(offset, len(text)):]
	next := strings.IndexAny(rest, markdownSpace+"[<*`|")
	if next < 0 {
		return len(text)
	}
	return len(text) - len(strings.TrimLeft(rest[next:], markdownSpace))
}

// sharedReferences is a parser's context whose link definitions outlive it.
type sharedReferences struct {
	parser.Context
	all map[string]parser.Reference
}

func (s sharedReferences) AddReference(ref parser.Reference) {
	label := util.ToLinkReference(ref.Label())
	s.all[label] = parser.NewReference([]byte(label), nil, nil) // ref itself would keep its chunk in memory
}

func (s sharedReferences) Reference(label string) (parser.Reference, bool) {
	ref, ok := s.all[label]
	return ref, ok
}

// read adds a chunk's text. If continued is set, its first block goes on with the open passage.
func (r *markdownReader) read(c chunk, continued bool) {
	_ = ast.Walk(c.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // this returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		if node.Type() == ast.TypeBlock {
			if !continued {
				r.html.endBlock()
			}
			continued = false
		}
		return r.node(node, c.start), nil
	})
	if c.cut {
		r.out.copy(len(strings.TrimRight(r.out.file[:c.end], markdownSpace)), c.end)
	}
}

// node adds the text of a node whose offsets count from base.
func (r *markdownReader) node(node ast.Node, base int) ast.WalkStatus {
	switch n := node.(type) {
	case *ast.CodeSpan, *ast.Image:
		r.out.separate(' ')
		return ast.WalkSkipChildren
	case *ast.Text:
		if !r.html.hides() {
			r.unescape(base+n.Segment.Start, base+n.Segment.Stop)
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			r.out.separate('\n')
		}
	case *ast.AutoLink:
		start := base + n.Pos() + len("<")
		r.out.separate(' ')
		r.out.copy(start, start+max(strings.IndexByte(r.out.file[start:], '>'), 0))
		r.out.separate(' ')
	case *ast.RawHTML:
		r.html.read(base+n.Segments.At(0).Start, base+n.Segments.At(n.Segments.Len()-1).Stop)
	case *ast.HTMLBlock:
		end := n.Lines().At(n.Lines().Len() - 1).Stop
		if n.HasClosure() {
			end = n.ClosureLine.Stop
		}
		r.html.read(base+n.Lines().At(0).Start, base+end)
		r.html.unshown = false // a block holds all of a script
	}
	return ast.WalkContinue
}

// unescape adds a stretch of text, without the backslashes that escape its punctuation.
func (r *markdownReader) unescape(start, end int) {
	file := r.out.file
	for at := start; at+1 < end; at++ {
		if file[at] == '\\' && util.IsPunct(file[at+1]) {
			r.out.decode(start, at)
			r.out.replace(at, at+2, file[at+1:at+2])
			start = at + 2
			at++
		}
	}
	r.out.decode(start, end)
}
