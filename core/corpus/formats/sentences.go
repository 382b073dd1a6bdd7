package formats

import (
	"cmp"
	"maps"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A sentenceFormat is a format whose records are sentences, or other parts of a document.
type sentenceFormat struct {
	// documentKeys name the field with the id of a record's document.
	documentKeys []string
	// documentOf, if set, gives that id for a record with no such field.
	documentOf func(rec scan.Record) string
	// add joins a record to those before it, and removes the fields that it has read.
	add func(rec scan.Record, j *joiner) error
}

// A gathering is a document whose records are being read.
type gathering struct {
	joiner
	id      string
	records int
	shared  scan.Record     // the fields in which all its records agree
	differ  map[string]bool // the other fields
}

// sentences emits the records that have one document id as one document, with the fields
// that they share. In a stream they must be neighbours. A record is a document by itself if it
// names none, or if it has an id of its own and is to be tagged.
func (in *Source) sentences(format sentenceFormat) error {
	expected, err := in.countRecords(format)
	if err != nil {
		return err
	}
	var queue []*gathering // in the order of their first records
	open := map[string]*gathering{}
	emitWhile := func(ready func(*gathering) bool) error {
		for len(queue) > 0 && ready(queue[0]) {
			g := queue[0]
			queue[0], queue = nil, queue[1:]
			delete(open, g.id)
			if err := in.emitGathered(g); err != nil {
				return err
			}
		}
		return nil
	}
	count := 0
	err = in.Records(func(rec scan.Record) error {
		count++
		id, err := in.documentID(format, rec)
		if err != nil {
			return err
		}
		err = emitWhile(func(g *gathering) bool { return g.id != id && g.records >= expected[g.id] })
		if err != nil {
			return err
		}
		if id == "" {
			return in.emitRecord(rec, count, func(rec scan.Record) (core.Document, error) {
				return in.loneSentence(format, rec)
			}, "id")
		}
		if open[id] == nil {
			open[id] = &gathering{id: id, differ: map[string]bool{}}
			queue = append(queue, open[id])
		}
		g := open[id]
		if err := format.add(rec, &g.joiner); err != nil {
			return err
		}
		g.keepShared(rec)
		return g.checkSize(in, rec.Line)
	})
	if err != nil {
		return err
	}
	return emitWhile(func(*gathering) bool { return true })
}

// documentID returns the id of the document that a record is part of, or "".
func (in *Source) documentID(format sentenceFormat, rec scan.Record) (string, error) {
	if in.options.ToTag && (rec.Has("id") || in.options.IDColumn != "") {
		return "", nil
	}
	id, err := in.takeID(rec, format.documentKeys...)
	if id.Exists() || format.documentOf == nil {
		return idText(id), err
	}
	return format.documentOf(rec), err
}

// countRecords returns how many records each document has, unless the file is a stream.
func (in *Source) countRecords(format sentenceFormat) (map[string]int, error) {
	again, err := in.Reopen()
	if again == nil {
		return nil, err
	}
	defer again.Close()
	counts := map[string]int{}
	_ = again.Records(func(rec scan.Record) error { // any fault comes again, after the documents before it
		id, err := in.documentID(format, rec)
		counts[id]++
		return cmp.Or(err, in.reading.ctx.Err())
	})
	return counts, nil
}

func (in *Source) loneSentence(format sentenceFormat, rec scan.Record) (core.Document, error) {
	var j joiner
	if err := format.add(rec, &j); err != nil {
		return core.Document{}, err
	}
	if in.options.ToTag && rec.HasString("text") { // which its tokens do not fit
		return core.Document{Text: rec.Remove("text").Str, Unlabelled: true}, nil
	}
	return j.document(""), nil
}

func (g *gathering) keepShared(rec scan.Record) {
	g.records++
	if g.records == 1 {
		g.shared = rec
		return
	}
	maps.DeleteFunc(g.shared.Fields, func(key string, value gjson.Result) bool {
		differs := rec.Fields[key].Raw != value.Raw
		if differs {
			g.differ[key] = true
		}
		return differs
	})
	for key := range rec.Fields {
		if !g.shared.Fields[key].Exists() {
			g.differ[key] = true
		}
	}
}

func (in *Source) emitGathered(g *gathering) error {
	d := g.document(g.id)
	keepFields(&d, g.shared)
	for key := range g.differ {
		in.drop(1, "field "+scan.String(key).Raw+", in documents whose sentences differ in it")
	}
	return in.Emit(d)
}
