package segment

import (
	"strings"

	"golang.org/x/net/html"
)

var (
	// A block element starts and ends a passage.
	blockElements = set(`address article aside blockquote body button caption center dd details dialog dir div dl dt
		fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol
		option p pre section select summary svg table tbody td textarea tfoot th thead title tr ul`)
	// A formatting element can start and end inside a word. Any other element parts two words.
	formattingElements = set(`a abbr b bdi bdo big cite data dfn em font i ins mark nobr q rb ruby s small span strike
		strong sub time u wbr`)
	// What these hold is not shown. The tokenizer gives it as one text, up to the end tag.
	unshownElements = set(`script style noscript iframe noembed noframes`)
	// What these hold is shown, but is not running text.
	codeElements = set(`code kbd samp math rt rp`)
)

// An htmlReader finds the running text of HTML.
type htmlReader struct {
	out       *passageBuilder
	unshown   bool // in a script, say
	code      bool
	pre       bool // line breaks count
	templates int  // how many are open
}

// read adds the text of a stretch of the file, which may leave elements open.
func (r *htmlReader) read(start, end int) {
	tokenizer := html.NewTokenizer(strings.NewReader(r.out.file[start:end]))
	for !r.out.done {
		kind := tokenizer.Next()
		end := start + len(tokenizer.Raw())
		switch kind {
		case html.ErrorToken: // the end: a string cannot fail to be read
			return
		case html.TextToken:
			r.text(start, end)
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			if kind == html.SelfClosingTagToken {
				tokenizer.NextIsNotRawText() // XHTML's <script/> has no end tag
			}
			name, _ := tokenizer.TagName()
			r.tag(string(name), kind)
		}
		start = end
	}
}

// hides reports whether text at this point is not running text.
func (r *htmlReader) hides() bool { return r.unshown || r.code || r.templates > 0 }

func (r *htmlReader) text(start, end int) {
	if r.hides() {
		return
	}
	from := len(r.out.text)
	r.out.decode(start, end)
	if r.pre {
		return
	}
	// A line break in the source is a space. One after a hyphen stays, since it may break a word.
	added := r.out.text[from:]
	for i, b := range added {
		if b == '\r' || b == '\f' || b == '\n' && !endsInHyphen(added[:i]) {
			added[i] = ' '
		}
	}
}

// endsInHyphen allows for the space that a carriage return has become.
func endsInHyphen(text []byte) bool {
	n := len(text)
	return n > 0 && text[n-1] == '-' || n > 1 && text[n-1] == ' ' && text[n-2] == '-'
}

func (r *htmlReader) tag(name string, kind html.TokenType) {
	opens := kind == html.StartTagToken
	switch {
	case name == "br":
		r.out.separate('\n')
	case name == "a" && opens: // links that touch are separate words, as in a menu
		r.out.separate(' ')
	case name == "template" && opens:
		r.templates++
	case name == "template" && kind == html.EndTagToken:
		r.templates = max(r.templates-1, 0)
	case formattingElements[name]:
	case unshownElements[name]:
		r.unshown = opens
	case codeElements[name]:
		r.code = opens
		if name != "rt" && name != "rp" { // a reading aid stands inside its word
			r.out.separate(' ')
		}
	case blockElements[name]:
		if name == "pre" {
			r.pre = opens
		}
		r.endBlock()
	default:
		r.out.separate(' ')
	}
}

// endBlock ends a passage. Code that was left open hides nothing beyond its block.
func (r *htmlReader) endBlock() {
	r.code = r.code && r.pre
	r.out.endPassage()
}
