package formats

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// A bratWriter makes one .ann file. Trigger i has the lines Ti and Ei.
type bratWriter struct {
	*Output
	ann        strings.Builder
	targets    map[core.Span]string // the id that an argument with each span names
	bounds     int
	attributes int
}

// writeBrat writes a .txt and, unless the document is unlabelled, an .ann.
func writeBrat(out *Output, d core.Document) error {
	w := &bratWriter{Output: out, targets: map[core.Span]string{}, bounds: len(d.Triggers)}
	for i, t := range d.Triggers {
		w.targets[core.Span{Start: t.Start, End: t.End}] = fmt.Sprint("E", i+1)
	}
	for i, t := range d.Triggers {
		w.event(i+1, t)
	}
	if strings.HasPrefix(d.Text, "\ufeff") { // which a reader would take for the file's mark
		d.Text = "\ufeff" + d.Text
	}
	files := map[string]string{".txt": d.Text}
	if !d.Unlabelled {
		files[".ann"] = w.ann.String()
	}
	return out.Files(d.ID, files)
}

func (w *bratWriter) event(number int, t core.Trigger) {
	eventType := w.oneWord(t.Type, "types")
	w.textBound(number, eventType, t.Start, t.Text)
	items := []string{fmt.Sprintf("%s:T%d", eventType, number)}
	times := map[string]int{}
	for _, a := range t.Arguments {
		role := w.oneWord(a.Role, "roles")
		if times[role]++; times[role] > 1 {
			role += fmt.Sprint(times[role])
		}
		items = append(items, role+":"+w.target(a, t))
	}
	fmt.Fprintf(&w.ann, "E%d\t%s\n", number, strings.Join(items, " "))
	for name, value := range t.Attributes.Held() {
		w.attributes++
		fmt.Fprintf(&w.ann, "A%d\t%s E%d", w.attributes, w.oneWord(name, "attributes"), number)
		if value != core.True {
			w.ann.WriteString(" " + w.oneWord(value, "attributes"))
		}
		w.ann.WriteString("\n")
	}
}

// target returns the id of an argument's event or entity. An event is never its own argument.
func (w *bratWriter) target(a core.Argument, of core.Trigger) string {
	span := core.Span{Start: a.Start, End: a.End}
	isOwnTrigger := a.Start == of.Start && a.End == of.End
	if id := w.targets[span]; id != "" && !isOwnTrigger {
		return id
	}
	w.bounds++
	w.textBound(w.bounds, untypedEntity, a.Start, a.Text)
	id := fmt.Sprint("T", w.bounds)
	if !isOwnTrigger {
		w.targets[span] = id
	}
	return id
}

var oneLine = regexp.MustCompile(`[^\r\n]+`)

// textBound writes a T line. A span over several lines has a fragment on each.
func (w *bratWriter) textBound(number int, label string, start int, text string) {
	var offsets, parts []string
	for _, part := range oneLine.FindAllStringIndex(text, -1) {
		fragment := text[part[0]:part[1]]
		from := start + utf8.RuneCountInString(text[:part[0]])
		offsets = append(offsets, fmt.Sprint(from, from+utf8.RuneCountInString(fragment)))
		parts = append(parts, fragment)
	}
	fmt.Fprintf(&w.ann, "T%d\t%s %s\t%s\n", number, label, strings.Join(offsets, ";"), strings.Join(parts, " "))
}
