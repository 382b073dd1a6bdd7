package formats

import (
	"regexp"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// Text is one document a file, with no triggers.
var Text = &Format{
	Name:       "text",
	Extensions: []string{".txt", ".text"},
	Read:       rawText(core.Prose),
	evidence: func(in *Source) Evidence {
		return when(!in.HasRecords() && !in.looksLikeTable() && !in.looksLikeXML(), Prose)
	},
}

// htmlText and markdownText are raw text too. Their markup stays in the text, so that offsets
// are those of the file, but is not part of any word.
var (
	htmlText = &Format{
		Name:       "html",
		Extensions: htmlExtensions,
		Read:       rawText(core.HTML),
		Matches:    func(in *Source) bool { return htmlStart.MatchString(in.FirstLine()) },
	}
	markdownText = &Format{
		Name:       "markdown",
		Extensions: []string{".md", ".markdown"},
		Read:       rawText(core.Markdown),
	}

	htmlExtensions = []string{".html", ".htm", ".xhtml"}
	htmlStart      = regexp.MustCompile(`(?i)^<(!doctype\s+html|html[\s>])`)
)

// IsMarkup reports whether a file is named like HTML or Markdown.
func IsMarkup(path string) bool { return htmlText.Owns(path) || markdownText.Owns(path) }

func (in *Source) looksLikeXML() bool { return strings.HasPrefix(in.FirstLine(), "<?xml") }

func rawText(layout core.Layout) func(*Source) error {
	return func(in *Source) error {
		text, err := in.All()
		if err != nil {
			return err
		}
		err = in.Unlabelled("raw text", "put its .ann or .a2 file beside it (an empty one if it has no events), "+
			"move it out of the corpus, or name its format with --format")
		if err != nil {
			return err
		}
		return in.Emit(core.Document{ID: in.ID(), Text: text, Layout: layout})
	}
}

// Unrecognised returns the fault of a file that no format claims: what was seen, and the flag that settles it.
func (in *Source) Unrecognised() error {
	records, err := in.Sample()
	switch {
	case err != nil:
		return err
	case in.Err() != nil:
		return in.Err()
	case len(records) > 0:
		first := records[0]
		return first.Faultf("the record has no %q, and the marks of no other format; its fields are %.40q; "+
			"%s, or choose with --format", in.textColumn(), first.Keys(), suggestField(first))
	case in.Root() != "" || scan.Extension(in.Path) == ".xml":
		return in.Faultf(1, "the root element is <%s>; of XML Evoke reads TimeML (<TimeML>), ACE (<source_file>), "+
			"Rich ERE (<deft_ere>) and ECB+ (<Document>); to tag the text between the tags, use --format html",
			in.Root())
	case jsonLines.Owns(in.Path):
		return in.Faultf(1, `want JSON objects such as {"text": "Two men died."}, one a line or in one array, `+
			"not %.60q; or choose with --format", in.FirstLine())
	}
	return in.unknownTable()
}
