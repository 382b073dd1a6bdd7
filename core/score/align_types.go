package score

import (
	"context"
	"strings"
	"unicode"

	"github.com/evoke-nlp/evoke/core"
)

// MatchTypes returns the predictions with their types spelt as the gold spells them. Like
// the TAC KBP scorer it ignores all but letters and digits, and their case: conflict:attack
// is Conflict_Attack. Gold types that differ only in those ways are kept apart.
func MatchTypes(ctx context.Context, gold, predicted []core.Document) []core.Document {
	spellings := map[string][]string{}
	for _, name := range core.TypesOf(gold) {
		spellings[canonicalType(name)] = append(spellings[canonicalType(name)], name)
	}
	renaming := core.Renaming{}
	example := ""
	for _, name := range core.TypesOf(predicted) {
		canonical := canonicalType(name)
		if same := spellings[canonical]; canonical != "" && len(same) == 1 && same[0] != name {
			renaming[name] = same[0]
			example = name
		}
	}
	if len(renaming) > 0 {
		core.Say(ctx, "%d predicted type(s) differ from the gold's only in case or punctuation, and count as "+
			"the same, such as %q and %q", len(renaming), example, renaming[example])
	}
	return renaming.Apply(predicted)
}

func canonicalType(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
