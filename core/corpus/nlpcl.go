package corpus

import "regexp"

// nlpcl is the JSON of nlpcl-lab's ACE preprocessing: an array with a record for each sentence.
var nlpcl = &Format{
	Name:       "nlpcl",
	Extensions: jsonExtensions,
	Matches:    func(in *Source) bool { return in.has("words", "golden-event-mentions") },
	Read: func(in *Source) error {
		return in.sentences(nlpclID, func(line int, rec record, j *joiner) error {
			var words []string
			var events []eventMention
			if err := bad(rec.need("words", &words), rec.need("golden-event-mentions", &events)); err != nil {
				return err
			}
			return in.addEventMentions(line, j, words, nil, events)
		})
	},
}

var sentenceNumber = regexp.MustCompile(`[_-]\d+$`)

// nlpclID returns the document of a sentence, if its record tells.
func nlpclID(rec record) (string, error) {
	if rec["doc_id"] != nil {
		return rec.id("doc_id")
	}
	id, err := rec.id("sentence_id")
	return sentenceNumber.ReplaceAllString(id, ""), err
}
