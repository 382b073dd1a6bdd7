package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// untyped is the type of an event that has none of GENEVA's.
	untyped = "Event"
	// noEvent is the type of the other predicates, and otherRole the name of the other roles. Only the first
	// stage of training has them, since they teach the encoder as much grammar as the rest.
	noEvent   = "State"
	otherRole = "Other"
)

// roleNames gives the roles that are kept. What ARG2 and above mean differs from verb to verb.
var roleNames = map[string]string{"ARG0": "Agent", "ARG1": "Patient", "ARGM-TMP": "Time", "ARGM-LOC": "Place"}

var (
	// copulas are the senses whose ARG2, or for the others ARG1, says what something is like.
	copulas = strings.Fields("be.01 become.01 get.03 seem.01 appear.02 look.02 sound.01 feel.01 remain.01 stay.01")
	// auxiliaries are beside all senses of "be" and "have", and the light verbs.
	auxiliaries = strings.Fields("do.01 do.04 get.02 get.03 get.06 get.22 go.04 use.02 use.03 let.01 suppose.02")
	// states are the common verbs and nouns in which nothing happens.
	states = strings.Fields(`seem.01 appear.02 look.02 sound.01 remain.01 know.01 know.02 want.01 need.01 like.01
		like.02 mean.01 include.01 contain.01 consist.01 own.01 belong.01 exist.01 depend.01 lack.01 matter.01
		differ.02 relate.01 relation.03 regard.01 base.01 base.02 tend.02 cost.01 price.01 way.01 issue.02 right.05
		chance.02 case.03 case.04 interest.01 peace.01 populate.01 administer.01 side.01 fun.01`)
	// negativeWords deny an event when they start its agent or patient: "no one died".
	negativeWords = strings.Fields("no nobody noone nothing none neither")
)

// A usage is a word in one of its senses.
type usage struct{ word, sense string }

func usageOf(predicate core.Trigger) usage {
	return usage{strings.ToLower(predicate.Text), predicate.Type}
}

// adjectivesOf returns the usages that are adjectives. The files have no parts of speech, so these are
// the ones that start a copula's complement in at least a third of their occurrences.
func adjectivesOf(propBank []core.Document) map[usage]bool {
	all, asComplement := map[usage]int{}, map[usage]int{}
	for _, d := range propBank {
		text := core.NewTextIndex(d.Text)
		complements := complementsIn(d)
		for _, predicate := range d.Triggers {
			starts := func(c core.Argument) bool {
				return c.Start <= predicate.Start && predicate.End <= c.End &&
					areModifiers(strings.Fields(strings.ToLower(text.Slice(c.Start, predicate.Start))))
			}
			all[usageOf(predicate)]++
			if slices.ContainsFunc(complements, starts) {
				asComplement[usageOf(predicate)]++
			}
		}
	}
	adjectives := map[usage]bool{}
	for u, times := range asComplement {
		adjectives[u] = 3*times >= all[u]
	}
	return adjectives
}

func complementsIn(d core.Document) (complements []core.Argument) {
	for _, predicate := range d.Triggers {
		if !slices.Contains(copulas, predicate.Type) {
			continue
		}
		for _, a := range predicate.Arguments {
			if a.Start > predicate.Start && !strings.HasPrefix(a.Role, "ARGM") {
				complements = append(complements, a)
			}
		}
	}
	return complements
}

// areModifiers reports whether words could stand before an adjective, as "very" does.
func areModifiers(words []string) bool {
	others := strings.Fields("a an the to that my no i you he she it we they in on of for by at what how")
	return len(words) <= 2 && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(others, w) })
}

// simplified returns PropBank's documents with two types in place of the senses, and five roles.
func simplified(propBank []core.Document, adjectives map[usage]bool) []core.Document {
	docs := slices.Clone(propBank)
	for i, d := range propBank {
		docs[i].Triggers = nil
		for _, predicate := range d.Triggers {
			t := withPlainRoles(predicate)
			t.Type = noEvent
			if isEvent(predicate.Type) && !adjectives[usageOf(predicate)] {
				t.Type = untyped
			}
			docs[i].Triggers = append(docs[i].Triggers, t)
		}
		docs[i].Tidy()
	}
	return docs
}

// onlyEvents leaves out what only the first stage of training has.
func onlyEvents(docs []core.Document) []core.Document {
	docs = core.Renaming{noEvent: ""}.Apply(docs)
	isOther := func(a core.Argument) bool { return a.Role == otherRole }
	for _, d := range docs {
		for i, t := range d.Triggers {
			d.Triggers[i].Arguments = slices.DeleteFunc(slices.Clone(t.Arguments), isOther)
		}
	}
	return docs
}

func isEvent(sense string) bool {
	lemma, number, _ := strings.Cut(sense, ".")
	isAuxiliary := lemma == "be" || lemma == "have" || number == "LV" || slices.Contains(auxiliaries, sense)
	return !isAuxiliary && !slices.Contains(states, sense)
}

func withPlainRoles(predicate core.Trigger) core.Trigger {
	t := predicate.Bare()
	for _, a := range predicate.Arguments {
		firstWord, rest, _ := strings.Cut(strings.ToLower(a.Text), " ")
		isParticipant := a.Role == "ARG0" || a.Role == "ARG1"
		if a.Role == "ARGM-NEG" || isParticipant && slices.Contains(negativeWords, firstWord) {
			t.Attributes.Set("negated", core.True)
		}
		a.Role = cmp.Or(roleNames[a.Role], otherRole)
		switch {
		case rest == "" && (firstWord == "when" || firstWord == "where"): // it names no time or place
			a.Role = otherRole
		case rest != "" && isParticipant && (firstWord == "by" || firstWord == "of"):
			a.Start += len(firstWord)
		}
		t.Arguments = append(t.Arguments, a)
	}
	return t
}
