package formats

import (
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// rams has a passage a record, with triggers as [first token, last token, [[type, probability]]].
// The indices run over the passage.
var rams = &Format{
	Name:       "rams",
	Extensions: recordExtensions,
	Matches:    func(in *Source) bool { return in.hasTokenized("sentences", "evt_triggers") },
	Read:       func(in *Source) error { return in.documents(in.ramsDocument, "doc_key") },
}

func (in *Source) ramsDocument(rec scan.Record) (core.Document, error) {
	var sentences [][]string
	if err := rec.Need("sentences", &sentences); err != nil {
		return core.Document{}, err
	}
	var j joiner
	p := j.sentences(sentences...)
	var err error
	if j.unlabelled, err = in.lacksLabels(rec, "evt_triggers"); err != nil {
		return core.Document{}, err
	}
	triggers, err := rec.TakeList("evt_triggers")
	if err != nil {
		return core.Document{}, err
	}
	links, err := rec.TakeList("gold_evt_links")
	if err != nil {
		return core.Document{}, err
	}
	for _, t := range triggers {
		types := t.Get("2.#.0").Array()
		if len(types) == 0 {
			return core.Document{}, rec.Faultf("want a trigger such as [5, 5, [[\"life.die\", 1.0]]], not %.60s", t.Raw)
		}
		for _, eventType := range types {
			e, err := inclusiveEvent(rec, t.Get("0"), t.Get("1"), eventType, 0)
			if err != nil {
				return core.Document{}, err
			}
			e.arguments = ramsArguments(links, t)
			if err := in.addEvent(rec.Line, &j, p, e); err != nil {
				return core.Document{}, err
			}
		}
	}
	return j.document(""), nil
}

// ramsSlot stands before a role's name, as in evt090arg02victim.
var ramsSlot = regexp.MustCompile(`^evt\d+arg\d+`)

// ramsArguments returns a trigger's arguments. A link is [the trigger's tokens, the argument's, its role].
func ramsArguments(links []gjson.Result, trigger gjson.Result) (arguments []tokenArgument) {
	for _, link := range links {
		if link.Get("0.0").Num == trigger.Get("0").Num && link.Get("0.1").Num == trigger.Get("1").Num {
			role := ramsSlot.ReplaceAllString(link.Get("2").Str, "")
			arguments = append(arguments, tokenArgument{inclusive(link.Get("1.0"), link.Get("1.1"), 0), role})
		}
	}
	return arguments
}
