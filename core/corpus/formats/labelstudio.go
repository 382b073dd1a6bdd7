package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// labelStudio is Label Studio's JSON export, with a record for each task, and its JSON-MIN and
// CSV exports, which are in labelstudio_flat.go. The project chooses the names of the text's
// field and of the labels. Each span stores its text, which shows what its offsets count.
var labelStudio = &Format{
	Name:       "label-studio",
	Extensions: append([]string{".csv", ".tsv"}, recordExtensions...),
	Read:       readLabelStudio,
	evidence: func(in *Source) Evidence {
		return when(in.anyRecord(isStudioTask) || in.anyRecord(isFlatAnnotation) || in.studioTable() != nil, Marks)
	},
	write:  writeLabelStudio,
	finish: finishLabelStudio,
	keeps:  keepsIDs | keepsEmpty | keepsText | keepsSpacing | keepsScores | keepsExtra,
}

func isStudioTask(rec scan.Record) bool {
	return rec.Fields["data"].IsObject() && (rec.Has("annotations") || rec.Has("completions") || rec.Has("predictions"))
}

// A studioProject is what the records of a file must agree on.
type studioProject struct {
	*Source
	textKey string
	layer   string // the name of the control that the spans were marked with
}

func readLabelStudio(in *Source) error {
	p := &studioProject{Source: in, textKey: in.options.Column, layer: in.options.LabelColumn}
	if in.anyRecord(func(rec scan.Record) bool { return rec.Fields["data"].IsObject() }) {
		return in.documents(p.taskDocument, "id")
	}
	return p.readFlat()
}

func (p *studioProject) taskDocument(task scan.Record) (core.Document, error) {
	data := task.Object(task.Remove("data"))
	chosen, whyNone := p.chooseAnnotation(task)
	marks, err := p.marksOf(task, chosen.Get("result").Array())
	if err != nil {
		return core.Document{}, err
	}
	d, err := p.document(data, marks)
	if err != nil {
		return d, err
	}
	if p.options.IDColumn == "" {
		d.ID = idText(data.Remove("id"))
	}
	keepFields(&d, data)
	if whyNone != "" {
		err = p.notGold(task.Line, &d, whyNone)
	}
	return d, err
}

// marksOf reads an annotation's results. A relation is an argument, and a choice for a span is an attribute.
func (p *studioProject) marksOf(task scan.Record, results []gjson.Result) (marks []mark, err error) {
	var ids []string
	var relations []relation
	others := map[string]mark{}
	choices := map[string][]gjson.Result{}
	for _, result := range results {
		id := result.Get("id").String()
		value := task.Object(result.Get("value"))
		wanted, err := p.wantsLayer(task, result.Get("from_name").Str, value.Has("labels"))
		if err != nil {
			return nil, err
		}
		if score := result.Get("score"); score.Exists() {
			value.Fields["score"] = score
		}
		found, err := studioMarks(value)
		switch {
		case wanted && err != nil:
			return nil, err
		case wanted:
			marks = append(marks, found...)
			ids = append(ids, slices.Repeat([]string{id}, len(found))...)
		case result.Get("type").Str == "relation":
			relations = append(relations, studioRelations(result)...)
		case value.Has("choices", "start"):
			choices[id] = append(choices[id], result)
		default:
			if len(found) > 0 {
				others[id] = found[0]
			}
			p.dropFromRecord(1, droppedAnnotations)
		}
	}
	for i, id := range ids {
		for _, result := range choices[id] {
			marks[i].attributes.Set(result.Get("from_name").Str, joinStrings(result.Get("value.choices")))
		}
	}
	for _, id := range ids {
		delete(choices, id)
		delete(others, id)
	}
	p.dropFromRecord(len(choices), droppedAnnotations)
	return marks, p.relate(task.Line, marks, ids, others, relations)
}

func joinStrings(list gjson.Result) string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return strings.Join(texts, ", ")
}

// studioRelations returns a relation for each of a result's labels, the way that its arrow points.
func studioRelations(result gjson.Result) (relations []relation) {
	from, to := result.Get("from_id").String(), result.Get("to_id").String()
	if result.Get("direction").Str == "left" {
		from, to = to, from
	}
	for _, label := range result.Get("labels").Array() {
		relations = append(relations, relation{from, to, label.Str})
	}
	if relations == nil {
		return []relation{{from: from, to: to}}
	}
	return relations
}

// chooseAnnotation takes the task's annotation that is marked as ground truth, or else its last. If
// predictions are wanted and it has any, it takes the last of those.
func (p *studioProject) chooseAnnotation(task scan.Record) (chosen gjson.Result, whyNone string) {
	predictions := task.Remove("predictions").Get(`#(result)#`).Array() // an export may give only their ids
	annotations := slices.Concat(task.Remove("annotations").Array(), task.Remove("completions").Array())
	annotations = slices.DeleteFunc(annotations, func(a gjson.Result) bool {
		return a.Get("was_cancelled").Bool() || a.Get("skipped").Bool() || !a.Get("result").IsArray()
	})
	switch {
	case p.options.Predictions && len(predictions) > 0:
		return predictions[len(predictions)-1], ""
	case len(annotations) == 0 && len(predictions) > 0:
		return chosen, "the task has only predictions (which --predictions reads)"
	case len(annotations) == 0:
		return chosen, "the task was skipped or has no annotation"
	case len(annotations) > 1:
		p.remark(task.Line, "the task has several annotations; the ground truth is read, or else the last")
	}
	p.dropFromRecord(len(predictions), "predictions")
	if at := slices.IndexFunc(annotations, func(a gjson.Result) bool { return a.Get("ground_truth").Bool() }); at >= 0 {
		return annotations[at], ""
	}
	return annotations[len(annotations)-1], ""
}

// wantsLayer reports whether a control's spans are the triggers. Unless the user has named
// one, a file may have spans of only one control.
func (p *studioProject) wantsLayer(rec scan.Record, name string, hasSpans bool) (bool, error) {
	if !hasSpans {
		return false, nil
	}
	p.layer = cmp.Or(p.layer, name)
	if name != p.layer && p.options.LabelColumn == "" && !p.options.ToTag {
		return false, rec.Faultf("both %.60q and %.60q have spans; name the triggers' with --label-column", p.layer,
			name)
	}
	return name == p.layer, nil
}

// studioMarks returns a mark for each of a span's labels.
func studioMarks(span scan.Record) (marks []mark, err error) {
	for _, label := range span.Fields["labels"].Array() {
		m, valid := jsonMark(span.Line, span.Fields["start"], span.Fields["end"], label)
		if !valid {
			return nil, span.Faultf(`a span needs "labels", and whole numbers for "start" and "end"`)
		}
		// Some versions store a line break as a backslash and an n.
		m.text = span.Fields["text"].Str
		if width := m.fragments[0].End - m.fragments[0].Start; newRuler(m.text).toUTF16(len([]rune(m.text))) > width {
			m.text = strings.ReplaceAll(m.text, `\n`, "\n")
		}
		m.score = span.Fields["score"].Num
		marks = append(marks, m)
	}
	return marks, nil
}

// studioKeys are Label Studio's own fields in a flat export.
var studioKeys = []string{"id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}

// document takes the text from a task's data, and places the marks in it.
func (p *studioProject) document(data scan.Record, marks []mark) (core.Document, error) {
	key := p.textKey
	if key == "" {
		keys := slices.DeleteFunc(data.Keys(), func(key string) bool {
			fits := data.HasString(key) && newRuler(data.Fields[key].Str).fitsAny(marks)
			return !fits || slices.Contains(studioKeys, key) || key == p.layer
		})
		key = data.Spelling("text")
		switch {
		case len(keys) == 1 && (len(marks) > 0 || !data.Fields[key].Exists()):
			key = keys[0]
		case !data.Fields[key].Exists():
			return core.Document{}, data.Faultf("it is not clear which of the fields %.40q is the text; %s",
				data.Keys(), suggestField(data))
		}
		if len(marks) > 0 {
			p.textKey = key
		}
	}
	d, err := p.takeText(data, data.Spelling(key))
	if err != nil {
		return d, err
	}
	err = p.place(&d, marks, CodePoints, "if the text is in another field, name that with --column")
	return d, err
}

// fitsAny reports whether there are no marks, or one selects its stored text.
func (r ruler) fitsAny(marks []mark) bool {
	return len(marks) == 0 || r.agreeing(marks, CodePoints)+r.agreeing(marks, UTF16) > 0
}

// writeLabelStudio writes a task to import, with the triggers as predictions. They are for the
// names in Label Studio's template for named entities: <Labels name="label" toName="text">.
func writeLabelStudio(out *Output, d core.Document) error {
	if out.Written == 0 {
		out.print("[\n")
	} else {
		out.print(",\n")
	}
	task := out.object()
	task.key("data")
	data := out.object()
	data.idAndText(d)
	data.further(d, "data", "annotations", "predictions")
	data.end()
	predictions := 1
	if d.Unlabelled {
		predictions = 0
	}
	task.list("predictions", predictions, func(int) {
		prediction := out.object()
		prediction.field("model_version", "evoke")
		prediction.list("result", len(d.Triggers), func(i int) { writeStudioResult(out, i, d.Triggers[i]) })
		prediction.end()
	})
	task.end()
	return nil
}

func writeStudioResult(out *Output, i int, t core.Trigger) {
	result := out.object()
	result.field("id", fmt.Sprintf("t%d", i+1))
	result.field("from_name", "label")
	result.field("to_name", "text")
	result.field("type", "labels")
	result.field("value", map[string]any{"start": t.Start, "end": t.End, "text": t.Text, "labels": []string{t.Type}})
	if t.Score != 0 {
		result.field("score", t.Score)
	}
	result.end()
}

func finishLabelStudio(out *Output) error {
	if out.Written == 0 {
		out.print("[")
	}
	out.print("\n]\n")
	return nil
}
