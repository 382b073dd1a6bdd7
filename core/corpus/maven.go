package corpus

import "github.com/evoke-nlp/evoke/core"

// maven has a document a record, with offsets by sentence. Its test set has no events.
var maven = &Format{
	Name:       "maven",
	Extensions: jsonExtensions,
	Matches: func(in *Source) bool {
		return (in.has("content", "events") || in.has("content", "candidates")) && (*in.first)["content"][0] == '['
	},
	Read: func(in *Source) error { return in.documents(in.mavenDocument, "id") },
}

func (in *Source) mavenDocument(line int, rec record) (doc core.Document, err error) {
	var content []struct{ Tokens []string }
	var events []struct {
		Type    string
		Mention []struct {
			Word     string `json:"trigger_word"`
			Sentence int    `json:"sent_id"`
			Offset   []int
		}
	}
	if rec["events"] == nil {
		if err := in.Unlabelled("MAVEN's test set", "score on its validation set"); err != nil {
			return doc, err
		}
	}
	if err := bad(rec.need("content", &content), rec.take("events", &events)); err != nil {
		return doc, err
	}
	var j joiner
	var spans [][]core.Span
	for _, s := range content {
		spans = append(spans, j.sentence(s.Tokens))
	}
	for _, event := range events {
		for _, m := range event.Mention {
			if len(m.Offset) != 2 || m.Sentence < 0 || m.Sentence >= len(content) {
				return doc, badf(`the mention %.60q needs an "offset" of [start, end], and a "sent_id" from 0 to %d`, m.Word, len(content)-1)
			}
			if err := in.addMention(line, &j, content[m.Sentence].Tokens, spans[m.Sentence], mention{&m.Offset[0], &m.Offset[1], m.Word}, event.Type); err != nil {
				return doc, err
			}
		}
	}
	return j.document(""), nil
}
