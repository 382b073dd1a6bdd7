package formats

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/evoke-nlp/evoke/core/segment"
)

// prodigy has a task a record, with "spans" in code points. A task that was rejected or
// ignored is not gold. Its tokens come with no sentences, so Evoke splits the text itself.
var prodigy = &Format{
	Name:       "prodigy",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.prodigyDocument, "id") },
	evidence:   prodigyEvidence,
	write:      writeProdigy,
	keeps:      keepsIDs | keepsEmpty | keepsText | keepsSpacing | keepsScores | keepsExtra | keepsTriggerExtra,
}

func prodigyEvidence(in *Source) Evidence {
	if in.anyWithText(func(rec scan.Record) bool { return rec.Has("_task_hash", "answer") && isSpanTask(rec) }) {
		return Marks
	}
	hasSpan := func(rec scan.Record) bool {
		return rec.Object(rec.Fields["spans"].Get("0")).Has("start", "end", "label")
	}
	hasList := func(rec scan.Record) bool { return rec.Fields["spans"].IsArray() }
	hasItem := func(rec scan.Record) bool { return rec.Fields["spans"].Get("0").Exists() }
	return when(in.anyWithText(hasSpan) || in.anyWithText(hasList) && !in.anyRecord(hasItem), Shape)
}

// isSpanTask reports whether a task asked for spans, and not for a label of the whole text.
func isSpanTask(rec scan.Record) bool {
	view := rec.Fields["_view_id"].Str
	return rec.Has("spans") || view == "ner_manual" || view == "spans_manual" ||
		!rec.Has("label") && !rec.Has("options") && !rec.Has("accept")
}

func (in *Source) prodigyDocument(rec scan.Record) (core.Document, error) {
	d, err := in.takeText(rec, in.textKey(rec, "text"))
	if err != nil {
		return d, err
	}
	answer := rec.Fields["answer"].Str
	switch {
	case answer == "reject" || answer == "ignore":
		err = in.notGold(rec.Line, &d, "the task's answer is reject or ignore")
	case rec.Fields["_is_binary"].Bool() || rec.Fields["_view_id"].Str == "ner":
		err = in.notGold(rec.Line, &d, "the task is a yes or no on one span, and says nothing of other words")
	case answer != "accept" || !isSpanTask(rec): // an accepted task with nothing marked may have no "spans"
		d.Unlabelled, err = in.lacksLabels(rec, "spans")
	}
	if err != nil || d.Unlabelled {
		return d, err
	}
	items, err := rec.TakeList("spans")
	if err != nil {
		return d, err
	}
	var marks []mark
	var ids []string
	for i, item := range items {
		span := rec.Object(item)
		if span.Fields["answer"].Str == "reject" {
			continue
		}
		span.Remove("token_start") // the offsets say the same
		span.Remove("token_end")
		m, valid := takeSpan(span, "start", "end", "label")
		if !valid {
			return d, rec.Faultf(`span %d needs a "label", and whole numbers for "start" and "end"`, i+1)
		}
		marks = append(marks, m)
		ids = append(ids, prodigyID(item))
	}
	relations, others := takeProdigyRelations(rec, ids)
	if err := in.relate(rec.Line, marks, ids, others, relations); err != nil {
		return d, err
	}
	err = in.place(&d, marks, CodePoints, adviceForRecords)
	return d, err
}

// prodigyID stands in for a span's id, which Prodigy does not give.
func prodigyID(span gjson.Result) string {
	return fmt.Sprint(span.Get("start").Num, "-", span.Get("end").Num)
}

// takeProdigyRelations also returns the tokens that relations join, and that are not among the spans.
func takeProdigyRelations(rec scan.Record, spans []string) (relations []relation, others map[string]mark) {
	others = map[string]mark{}
	for _, r := range rec.Remove("relations").Array() {
		head, child := r.Get("head_span"), r.Get("child_span")
		relations = append(relations, relation{prodigyID(head), prodigyID(child), r.Get("label").Str})
		for _, end := range []gjson.Result{head, child} {
			others[prodigyID(end)], _ = jsonMark(rec.Line, end.Get("start"), end.Get("end"), r.Get("label"))
		}
	}
	for _, id := range spans {
		delete(others, id)
	}
	return relations, others
}

// writeProdigy writes a task with tokens, since Prodigy refuses spans that do not fit its own.
func writeProdigy(out *Output, d core.Document) error {
	line := out.object()
	line.idAndText(d)
	if !d.Unlabelled {
		tokens := tokensAround(d)
		text := core.NewTextIndex(d.Text)
		line.list("tokens", len(tokens), func(i int) {
			token := out.object()
			token.field("text", text.Slice(tokens[i].Start, tokens[i].End))
			token.field("start", tokens[i].Start)
			token.field("end", tokens[i].End)
			token.field("id", i)
			token.field("ws", i+1 < len(tokens) && tokens[i+1].Start > tokens[i].End)
			token.end()
		})
		line.list("spans", len(d.Triggers), func(i int) {
			t := d.Triggers[i]
			span := out.object()
			span.field("start", t.Start)
			span.field("end", t.End)
			span.field("token_start", sort.Search(len(tokens), func(i int) bool { return tokens[i].End > t.Start }))
			span.field("token_end", sort.Search(len(tokens), func(i int) bool { return tokens[i].Start >= t.End })-1)
			span.field("label", t.Type)
			span.scoreAndFurther(t.Score, t.Extra)
			span.end()
		})
	}
	line.further(d, "spans", "answer", "_task_hash", "_is_binary", "_view_id")
	line.endLine()
	return nil
}

// tokensAround returns a document's words, cut wherever a trigger starts or ends within one.
func tokensAround(d core.Document) (tokens []core.Span) {
	var edges []int
	for _, t := range d.Triggers {
		edges = append(edges, t.Start, t.End)
	}
	slices.Sort(edges)
	for _, word := range slices.Concat(segment.Words(d)...) {
		for ; len(edges) > 0 && edges[0] < word.End; edges = edges[1:] {
			if edges[0] > word.Start {
				tokens = append(tokens, core.Span{Start: word.Start, End: edges[0]})
				word.Start = edges[0]
			}
		}
		tokens = append(tokens, word)
	}
	return tokens
}
