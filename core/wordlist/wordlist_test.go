package wordlist_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/core/wordlist"
)

// listOf takes rows as "phrase=Type".
func listOf(rows ...string) *wordlist.List {
	var entries []wordlist.Entry
	for _, row := range rows {
		phrase, eventType, _ := strings.Cut(row, "=")
		entries = append(entries, wordlist.Entry{Phrase: wordlist.Split(phrase, nil), Type: eventType, Count: 4})
	}
	return wordlist.New(entries)
}

func found(list *wordlist.List, text string) (all []string) {
	tokens := segment.Tokens(core.Document{Text: text})
	for _, m := range list.Find(tokens) {
		all = append(all, core.Phrase(tokens[m.Start:m.End])+"="+m.Type)
	}
	return all
}

func TestAWordMatchesItsFormsAndNotItsLookalikes(t *testing.T) {
	for word, c := range map[string]struct{ forms, others string }{
		"die":             {"Died dies dying death DEATHS", "diet diesel dye dead"},
		"attack":          {"attacks attacked attacking", "attacker attackers attach"},
		"shot":            {"shoot shooting shootings shots", "shooter shop shout"},
		"explosion":       {"explode exploded explosions", "explosive explosives explore"},
		"exploded":        {"explodes explosion", "exploit"},
		"marry":           {"married marries marriage", "market Mars"},
		"arrive":          {"arrived arriving arrival arrivals", "arrow"},
		"execute":         {"executed execution", "executive executives executor"},
		"deliver":         {"delivered delivering delivery deliveries", "delight"},
		"pay":             {"paid paying payment payments", "payer pain"},
		"find":            {"found finds finding", "founded founder"},
		"found":           {"founded founding foundation", "find"},
		"wound":           {"wounded wounds", "wind"},
		"phosphorylation": {"phosphorylates phosphorylated", "phosphate"},
		"induce":          {"induced induction", "inducer industry"},
		"resign":          {"resigned resignation", "resin"},
		"kidnap":          {"kidnapped kidnappings", "kidnapper kid"},
		"destroy":         {"destroyed destruction", "destroyer"},
		"murder":          {"murdered murders", "murderer"},
		"transmit":        {"transmitted transmission", "transmitter"},
		"sue":             {"sues sued suing", "suit sun"},
		"prevent":         {"prevented prevention", "preventive"},
	} {
		list := listOf(word + "=T")
		for form := range strings.FieldsSeq(c.forms) {
			if found(list, form) == nil {
				t.Errorf("%s does not match %s", word, form)
			}
		}
		if wrong := found(list, c.others); wrong != nil {
			t.Errorf("%s matches %v", word, wrong)
		}
	}
}

func TestTheLongestAndNearestEntryWins(t *testing.T) {
	list := listOf("pass away=Die", "pass=Move", "take over=Acquire", "fire=Attack", "fired=Dismiss",
		"depart=Move", "department=", "死亡=Die")
	got := found(list, "He passed away, it passes. They took over and fired him, under fire. "+
		"The department departed from other departments. 三人死亡")
	want := []string{
		"passed away=Die", "passes=Move", "took over=Acquire", "fired=Dismiss", "fire=Attack",
		"department=", "departed=Move", "死 亡=Die",
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestKeepRetypesTheEventsThatTheListNames(t *testing.T) {
	d := core.Document{Text: "She said he passed away. The fire brigade left."}
	victim := []core.Argument{{Start: 9, End: 11, Role: "Patient"}}
	events := []core.Trigger{
		{Start: 4, End: 8, Type: "Statement"},
		{Start: 12, End: 18, Type: "Event", Arguments: victim},
		{Start: 42, End: 46, Type: "Departing"},
	}
	kept := listOf("pass away=Die", "fire=Attack", "left=").Keep(events, segment.Sentences(d))
	if len(kept) != 1 || d.Text[kept[0].Start:kept[0].End] != "passed away" || kept[0].Type != "Die" {
		t.Fatalf("kept %+v", kept)
	}
	if !slices.Equal(kept[0].Arguments, victim) {
		t.Errorf("its arguments are %+v", kept[0].Arguments)
	}
}
