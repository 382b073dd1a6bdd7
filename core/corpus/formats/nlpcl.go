package formats

import (
	"regexp"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// nlpcl is the JSON of nlpcl-lab's ACE preprocessing: an array with a record for each sentence.
var nlpcl = &Format{
	Name:       "nlpcl",
	Extensions: recordExtensions,
	Matches:    func(in *Source) bool { return in.hasTokenized("words", "golden-event-mentions") },
	Read: func(in *Source) error {
		return in.sentences(sentenceFormat{documentKeys: []string{"doc_id"}, documentOf: nlpclDocument,
			add: in.addNLPCL})
	},
}

var sentenceNumber = regexp.MustCompile(`[_-]\d+$`)

// nlpclDocument returns a sentence's id without its number.
func nlpclDocument(rec scan.Record) string {
	return sentenceNumber.ReplaceAllString(idText(rec.Fields["sentence_id"]), "")
}

func (in *Source) addNLPCL(rec scan.Record, j *joiner) error {
	var words []string
	if err := rec.Need("words", &words); err != nil {
		return err
	}
	return in.addEventMentions(rec, "golden-event-mentions", j, j.sentences(words))
}
