package formats

import (
	"cmp"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// propBank has a sentence a record, with a roleset or "-" for each token. A token with a
// roleset, such as nominate.01, is a trigger of that type.
var propBank = &Format{
	Name:       "propbank",
	Extensions: recordExtensions,
	Matches:    func(in *Source) bool { return in.hasTokenized("tokens", "rolesets") },
	Read: func(in *Source) error {
		return in.sentences(sentenceFormat{documentKeys: []string{"doc", "doc_id"}, add: addPredicates})
	},
}

func addPredicates(rec scan.Record, j *joiner) error {
	var tokens, rolesets []string
	if err := cmp.Or(rec.Need("tokens", &tokens), rec.Need("rolesets", &rolesets)); err != nil {
		return err
	}
	if len(rolesets) != len(tokens) {
		return rec.Faultf(`"rolesets" has %d items, but "tokens" has %d; give each token a roleset or "-"`,
			len(rolesets), len(tokens))
	}
	for i, span := range j.sentences(tokens).spans {
		if roleset := strings.TrimSpace(rolesets[i]); roleset != "" && !isOutside(roleset) {
			j.trigger(span, span, roleset)
		}
	}
	j.arguments += strings.Count(rec.Remove("args").Raw, "(ARG")
	return nil
}
