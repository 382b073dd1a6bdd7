package formats

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// Label Studio's JSON-MIN and CSV exports have a record for each annotation, with the task's
// data and the spans side by side. Where nothing was marked, there is no field of spans.

func isFlatAnnotation(rec scan.Record) bool {
	if rec.Fields["annotation_id"].Exists() && rec.Fields["annotator"].Exists() {
		return true
	}
	for _, value := range rec.Fields {
		if hasStudioSpans(value) {
			return true
		}
	}
	return false
}

func hasStudioSpans(list gjson.Result) bool {
	return list.IsArray() && list.Get("0.labels").IsArray() && list.Get("0.start").Exists()
}

func (in *Source) studioTable() *scan.Table {
	return in.FindTable(in.headerLines(), func(t *scan.Table) bool {
		return t.Column("annotation_id") >= 0 && t.Column("annotator") >= 0
	})
}

// flatRecords visits the records of JSON-MIN, or the rows of CSV as such records.
func (p *studioProject) flatRecords(visit func(scan.Record) error) error {
	t := p.studioTable()
	if t == nil {
		return p.Records(visit)
	}
	names := columnNames(t, func(string) bool { return false })
	return t.Rows(func(line int, cells []string) error {
		rec := scan.Record{Path: p.Path, Line: line, Fields: map[string]gjson.Result{}}
		for i, cell := range cells {
			rec.Fields[names[i]] = scan.String(cell)
			if !strings.HasPrefix(cell, "[{") || !strings.Contains(cell, "labels") {
				continue
			}
			if !json.Valid([]byte(cell)) {
				return rec.Faultf("the spans under %.60q are not valid JSON; export the project again", names[i])
			}
			rec.Fields[names[i]] = gjson.Parse(cell)
		}
		return visit(rec)
	})
}

// readFlat emits the last annotation of each task.
func (p *studioProject) readFlat() error {
	var last scan.Record
	count, spans := 0, 0
	emitLast := func() error {
		if last.Fields == nil {
			return nil
		}
		count++
		return p.emitRecord(last, count, func(rec scan.Record) (core.Document, error) {
			d, err := p.flatDocument(rec)
			spans += len(d.Triggers)
			return d, err
		}, "id")
	}
	err := p.flatRecords(func(rec scan.Record) error {
		if rec.Has("id") && rec.Fields["id"].Raw == last.Fields["id"].Raw {
			p.remark(rec.Line, "the task has several annotations; the last is read")
		} else if err := emitLast(); err != nil {
			return err
		}
		last = rec
		return nil
	})
	if err != nil {
		return err
	}
	if err := emitLast(); err != nil {
		return err
	}
	if spans == 0 && count > 0 && !p.options.ToTag {
		p.remark(0, "no annotation in this file has a span, so its texts count as having no events")
	}
	return nil
}

func (p *studioProject) flatDocument(rec scan.Record) (core.Document, error) {
	var marks []mark
	for _, key := range rec.Keys() {
		wanted, err := p.wantsLayer(rec, key, hasStudioSpans(rec.Fields[key]))
		if err != nil {
			return core.Document{}, err
		} else if !wanted {
			continue
		}
		for _, span := range rec.Remove(key).Array() {
			found, err := studioMarks(rec.Object(span))
			if err != nil {
				return core.Document{}, err
			}
			marks = append(marks, found...)
		}
	}
	d, err := p.document(rec, marks)
	if err != nil {
		return d, err
	}
	annotation := rec.Fields["annotation_id"]
	if len(marks) == 0 && annotation.Exists() && annotation.String() == "" {
		err = p.notGold(rec.Line, &d, "the task was skipped or has no annotation")
	}
	return d, err
}
