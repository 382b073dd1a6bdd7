package formats

import (
	"cmp"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// propBank has a sentence a record, with a roleset or "-" for each token. A token with a
// roleset, such as nominate.01, is a trigger of that type. "args" has a column of brackets for each.
var propBank = &Format{
	Name:       "propbank",
	Extensions: recordExtensions,
	Matches:    func(in *Source) bool { return in.hasTokenized("tokens", "rolesets") },
	Read: func(in *Source) error {
		return in.sentences(sentenceFormat{documentKeys: []string{"doc", "doc_id"}, add: in.addPredicates})
	},
}

func (in *Source) addPredicates(rec scan.Record, j *joiner) error {
	var tokens, rolesets []string
	var columns [][]string
	err := cmp.Or(rec.Need("tokens", &tokens), rec.Need("rolesets", &rolesets), rec.Take("args", &columns))
	if err != nil {
		return err
	}
	if len(rolesets) != len(tokens) {
		return rec.Faultf(`"rolesets" has %d items, but "tokens" has %d; give each token a roleset or "-"`,
			len(rolesets), len(tokens))
	}
	p := j.sentences(tokens)
	predicates := 0
	for i, roleset := range rolesets {
		if roleset = strings.TrimSpace(roleset); roleset == "" || isOutside(roleset) {
			continue
		}
		e := tokenEvent{mention: mention{Start: new(i), End: new(i + 1)}, eventType: roleset}
		e.arguments = in.bracketed(nth(columns, predicates))
		predicates++
		if err := in.addEvent(rec.Line, j, p, e); err != nil {
			return err
		}
	}
	if columns != nil && len(columns) != predicates {
		return in.badArgument(rec.Line, `"args" has %d lists for %d predicates`, len(columns), predicates)
	}
	return nil
}

// bracketed reads the arguments in a column of CoNLL-2005: "(ARG0*", "*", "*)".
func (in *Source) bracketed(column []string) (arguments []tokenArgument) {
	var open []tokenArgument
	for i, cell := range column {
		opening, closing, _ := strings.Cut(cell, "*")
		for _, role := range strings.Split(opening, "(")[1:] {
			open = append(open, tokenArgument{mention{Start: new(i)}, role})
		}
		for range min(strings.Count(closing, ")"), len(open)) {
			a := open[len(open)-1]
			open = open[:len(open)-1]
			a.End = new(i + 1)
			if strings.HasPrefix(a.role, "ARG") {
				arguments = append(arguments, a)
			} else if a.role != "V" {
				in.dropFromRecord(1, "continuations and references of arguments")
			}
		}
	}
	return append(arguments, open...) // one that never ends is reported
}
