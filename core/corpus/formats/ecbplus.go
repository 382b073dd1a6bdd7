package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// ecbPlus is the XML of ECB+ and other corpora made with the CAT tool: tokens, and markables
// that are anchored in them. The markables that are actions are the triggers.
var ecbPlus = &Format{
	Name:       "ecbplus",
	Extensions: []string{".xml"},
	Read:       readECBPlus,
	Matches: func(in *Source) bool {
		return in.hasRoot("document") && strings.Contains(strings.Join(in.Peek(10), ""), "<token ")
	},
}

var actionMarkable = regexp.MustCompile(`^((neg_)?action(_|$)|event_mention$)`)

type ecbFile struct {
	*Source
	sentences [][]string
	sentence  string         // the last token's
	indexOf   map[string]int // of each token, by its id
	anchors   []int          // of the open markable
	actions   []ecbAction
}

type ecbAction struct {
	name        string
	first, last int // tokens
}

func readECBPlus(in *Source) error {
	f := &ecbFile{Source: in, indexOf: map[string]int{}}
	found, err := in.WalkXML("Document", scan.XMLVisitor{Start: f.start, End: f.end, Text: f.text})
	if !found {
		return err
	}
	var j joiner
	spans := j.sentences(f.sentences...).spans
	for _, a := range f.actions {
		j.trigger(spans[a.first], spans[a.last], a.name)
	}
	return in.Emit(j.document(in.ID()))
}

func (f *ecbFile) start(open []scan.Element) error {
	e := open[len(open)-1]
	id := cmp.Or(e.Attr("t_id"), e.Attr("id"))
	index, known := f.indexOf[id]
	switch {
	case e.Name == "token" && known:
		return f.Faultf(e.Line, "another token has the t_id %.40q; give each its own", id)
	case e.Name == "token":
		if f.sentences == nil || e.Attr("sentence") != f.sentence {
			f.sentences = append(f.sentences, nil)
			f.sentence = e.Attr("sentence")
		}
		f.indexOf[id] = len(f.indexOf)
		last := &f.sentences[len(f.sentences)-1]
		*last = append(*last, "")
	case e.Name == "token_anchor" && !known:
		return f.Faultf(e.Line, "no token has the t_id %.40q", id)
	case e.Name == "token_anchor":
		f.anchors = append(f.anchors, index)
	}
	return nil
}

func (f *ecbFile) text(open []scan.Element, text []byte) {
	if scan.Within(open, "token") {
		tokens := f.sentences[len(f.sentences)-1]
		tokens[len(tokens)-1] += string(text)
	}
}

func (f *ecbFile) end(open []scan.Element) error {
	e := open[len(open)-1]
	if e.Name == "token_anchor" || len(f.anchors) == 0 { // a markable with no anchor is an instance, not a mention
		return nil
	}
	if actionMarkable.MatchString(e.Name) {
		f.actions = append(f.actions, ecbAction{strings.ToUpper(e.Name), slices.Min(f.anchors), slices.Max(f.anchors)})
	} else {
		f.drop(1, droppedAnnotations)
	}
	f.anchors = nil
	return nil
}
