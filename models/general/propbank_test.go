package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
)

func TestPredicatesBecomeEventsWithPlainRoles(t *testing.T) {
	const text = "He was very glad when no man was hurt by dogs"
	argument := func(words, role string) core.Argument {
		start := strings.Index(text, words)
		return core.Argument{Start: start, End: start + len(words), Text: words, Role: role}
	}
	predicate := func(word, sense string, arguments ...core.Argument) core.Trigger {
		a := argument(word, "")
		return core.Trigger{Start: a.Start, End: a.End, Text: word, Type: sense, Arguments: arguments}
	}
	docs := []core.Document{{Text: text, Triggers: []core.Trigger{
		predicate("was", "be.01", argument("He", "ARG1"), argument("very glad", "ARG2")),
		predicate("glad", "glad.02"),
		predicate("hurt", "hurt.01",
			argument("when", "ARGM-TMP"), argument("no man", "ARG1"), argument("by dogs", "ARG0")),
	}}}
	want := predicate("hurt", untyped, argument("no man", "Patient"), argument("dogs", "Agent"))
	want.Attributes.Set("negated", core.True)
	all := simplified(docs, adjectivesOf(docs))
	if diff := cmp.Diff([]core.Trigger{want}, onlyEvents(all)[0].Triggers); diff != "" {
		t.Error(diff)
	}
	if got := all[0].Triggers; len(got) != 3 || len(got[2].Arguments) != 3 {
		t.Errorf("the first stage gets %+v", got)
	}
}
