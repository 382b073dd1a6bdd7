package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// webAnno is WebAnno TSV 3, which INCEpTION exports too: a document a file, and a token a
// line with its offsets in UTF-16 units and a column for each feature of each layer.
var webAnno = &Format{
	Name:       "webanno",
	Extensions: []string{".tsv"},
	Read:       readWebAnno,
	evidence: func(in *Source) Evidence {
		return when(strings.HasPrefix(in.FirstLine(), "#FORMAT=WebAnno"), Signature)
	},
}

var (
	webAnnoLayer   = regexp.MustCompile(`^#T_(SP|CH|RL)=(.*)`)
	webAnnoToken   = regexp.MustCompile(`^(\d+)-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t`)
	webAnnoValue   = regexp.MustCompile(`((?:\\.|[^|\[\\])+)(?:\[(\d+)\])?`)
	webAnnoEscapes = strings.NewReplacer(`\\`, `\`, `\[`, "[", `\]`, "]", `\|`, "|", `\_`, "_", `\->`, "->",
		`\;`, ";", `\*`, "*", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\f`, "\f")
	// syntaxLayer matches the built-in layers that hold no triggers.
	syntaxLayer = regexp.MustCompile(`^de\.tudarmstadt\..*\.(lexmorph|segmentation|syntax|transform|metadata)\.`)
	typeFeature = regexp.MustCompile(`(?i)^(event_?)?(type|kind|value|label|class|category)$`)
)

// A webAnnoFeature is a column of a span layer.
type webAnnoFeature struct {
	layer, name string // the layer's without its package
	column      int
	isSyntax    bool
}

func (f webAnnoFeature) String() string { return strings.TrimSuffix(f.layer+"."+f.name, ".") }

type webAnnoFile struct {
	*Source
	joiner
	webAnnoLinks
	features []webAnnoFeature
	width    int
	chosen   *webAnnoFeature // nil if the file has no layer of triggers
	began    bool            // the first token has come

	sentenceID   string
	sentenceText string // from its #Text lines
	sentenceLine int
	spans        []core.Span
	tokens       []string
	last         core.Span      // the last token, in the file's offsets
	triggerOf    map[string]int // by the key of its address
}

func readWebAnno(in *Source) error {
	if first := in.FirstLine(); !strings.HasPrefix(first, "#FORMAT=WebAnno TSV 3") {
		return cmp.Or(in.Err(), in.Faultf(1, "want #FORMAT=WebAnno TSV 3.x, not %.60q; export as WebAnno TSV v3",
			first))
	}
	f := &webAnnoFile{Source: in, width: 3, triggerOf: map[string]int{}}
	f.spanOf = map[string]core.Span{}
	if err := in.Lines(f.line); err != nil {
		return err
	}
	if err := cmp.Or(f.closeSentence(), f.resolveLinks()); err != nil {
		return err
	}
	return in.Emit(f.document(in.ID()))
}

func (f *webAnnoFile) line(number int, line string) error {
	if m := webAnnoLayer.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
		f.addLayer(m[1] == "SP", strings.Split(m[2], "|"))
		return nil
	}
	if text, ok := strings.CutPrefix(line, "#Text="); ok {
		if len(f.spans) > 0 {
			if err := f.closeSentence(); err != nil {
				return err
			}
		}
		f.sentenceText += webAnnoEscapes.Replace(text)
		f.sentenceLine = number
		return nil
	}
	if scan.IsBlank(line) || line[0] == '#' {
		return nil
	}
	if !f.began {
		f.began = true
		if err := f.chooseFeature(); err != nil {
			return err
		}
	}
	return f.row(number, line)
}

func (f *webAnnoFile) addLayer(isSpan bool, parts []string) {
	layer := withoutPackage(parts[0])
	names := slices.DeleteFunc(parts[1:], scan.IsBlank)
	if len(names) == 0 {
		names = []string{""}
	}
	f.declare(parts[0], names, f.width)
	for i, name := range names {
		isSlot := strings.HasPrefix(name, "ROLE_") || i > 0 && strings.HasPrefix(names[i-1], "ROLE_")
		if isSpan && !isSlot {
			f.features = append(f.features, webAnnoFeature{layer, name, f.width, syntaxLayer.MatchString(parts[0])})
		}
		f.width++
	}
}

// chooseFeature picks the column of the triggers' types. An export leaves out the layers
// that a document does not use, so all files must agree on the layer.
func (f *webAnnoFile) chooseFeature() error {
	named := f.options.LabelColumn
	found := slices.DeleteFunc(slices.Clone(f.features), func(x webAnnoFeature) bool {
		if named == "" {
			return x.isSyntax
		}
		return !slices.ContainsFunc([]string{x.layer, x.name, x.String()}, func(name string) bool {
			return strings.EqualFold(name, named)
		})
	})
	found = preferring(found, func(x webAnnoFeature) bool { return eventsName.MatchString(x.layer) })
	if len(found) == 0 {
		f.remark(1, "the file does not have the layer of the triggers, so its text has no events")
		return nil
	}
	if !slices.ContainsFunc(found, func(x webAnnoFeature) bool { return x.layer != found[0].layer }) {
		found = preferring(found, func(x webAnnoFeature) bool { return typeFeature.MatchString(x.name) })
	}
	if f.options.ToTag {
		return nil
	}
	if len(found) > 1 {
		return f.Faultf(1, "the triggers' types could be in any of %q; choose with --label-column", found)
	}
	f.chosen = &found[0]
	f.reading.layer = cmp.Or(f.reading.layer, f.chosen.layer)
	if f.reading.layer != f.chosen.layer && named == "" {
		return f.Faultf(1, "this file has spans in the layer %q, and an earlier one in %q; "+
			"name that of the triggers with --label-column", f.chosen.layer, f.reading.layer)
	}
	return nil
}

func (f *webAnnoFile) row(number int, line string) error {
	m := webAnnoToken.FindStringSubmatch(line)
	cells := strings.Split(line, "\t")
	if m == nil || len(cells) < f.width || !scan.IsBlank(strings.Join(cells[f.width:], "")) {
		return f.Faultf(number, "want a token's number, its offsets, its text and %d more column(s), "+
			"with tabs between them, not %.60q", f.width-3, line)
	}
	var given core.Span
	given.Start, _ = strconv.Atoi(m[3]) // digits
	given.End, _ = strconv.Atoi(m[4])
	var span core.Span
	var err error
	if isSubToken := m[2] != ""; isSubToken {
		span, err = f.subToken(number, given)
	} else {
		span, err = f.addToken(number, m[1], given, webAnnoEscapes.Replace(cells[2]))
	}
	if err != nil {
		return err
	}
	var read []int
	if f.chosen != nil {
		f.annotate(span, cells[0], strings.TrimSpace(cells[f.chosen.column]))
		read = append(f.readEvents(number, span, cells), f.chosen.column)
	}
	for column := 3; column < f.width; column++ {
		if cells[column] != "_" && !slices.Contains(read, column) {
			f.drop(1, "values of other layers and features")
		}
	}
	return nil
}

// addToken adds a token after as much white space as its offsets ask for.
func (f *webAnnoFile) addToken(number int, sentenceID string, given core.Span, text string) (core.Span, error) {
	if sentenceID != f.sentenceID && len(f.spans) > 0 {
		if err := f.closeSentence(); err != nil {
			return core.Span{}, err
		}
	}
	gap := given.Start - f.last.End
	if gap < 0 { // some tools count from each sentence's start
		gap = 1
	}
	if f.length+gap > scan.MaxBytes {
		return core.Span{}, f.TooLong(number, "document")
	}
	if len(f.spans) == 0 && f.length > 0 && gap > 0 {
		f.write("\n")
		gap--
	}
	f.write(strings.Repeat(" ", gap))
	span := f.token(text)
	f.sentenceID, f.last = sentenceID, given
	f.spans = append(f.spans, span)
	f.tokens = append(f.tokens, text)
	return span, f.checkSize(f.Source, number)
}

// subToken returns the span of part of the last token.
func (f *webAnnoFile) subToken(number int, given core.Span) (core.Span, error) {
	if len(f.spans) == 0 || given.Start < f.last.Start || given.End < given.Start {
		return core.Span{}, f.Faultf(number, "this part of a token does not lie within the token before it")
	}
	whole := f.spans[len(f.spans)-1]
	within := core.Span{Start: given.Start - f.last.Start, End: given.End - f.last.Start}
	within = newRuler(f.tokens[len(f.tokens)-1]).inCodePoints(within, UTF16)
	return core.Span{Start: min(whole.Start+within.Start, whole.End), End: min(whole.Start+within.End, whole.End)}, nil
}

// annotate reads a cell such as Die, Die[1]|Attack[2], * for a span with no value, or _ for none.
func (f *webAnnoFile) annotate(span core.Span, token, cell string) {
	if cell == "_" || span.Start == span.End {
		return
	}
	for _, m := range webAnnoValue.FindAllStringSubmatch(cell, -1) {
		if at, begun := f.triggerOf[m[2]]; begun {
			t := &f.triggers[at]
			t.Start, t.End = min(t.Start, span.Start), max(t.End, span.End)
			continue
		}
		f.triggerOf[webAnnoAddress{token, m[2]}.key()] = len(f.triggers)
		eventType := webAnnoEscapes.Replace(m[1])
		if m[1] == "*" || scan.IsBlank(eventType) {
			eventType = cmp.Or(f.chosen.layer, untyped)
		}
		f.trigger(span, span, eventType)
	}
}

func (f *webAnnoFile) closeSentence() error {
	if f.sentenceText != "" && scan.Fold(f.sentenceText) != scan.Fold(strings.Join(f.tokens, "")) {
		return f.Faultf(f.sentenceLine, "the tokens below this line do not cover its text; is the file cut short?")
	}
	f.endSentence(f.spans)
	f.spans, f.tokens = nil, nil
	f.sentenceText = ""
	return nil
}
