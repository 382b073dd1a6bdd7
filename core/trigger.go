package core

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Trigger is a word or phrase that evokes an event. Start and End are as in [Span].
// Events that share a span and a type are one trigger, with all their arguments and attributes.
type Trigger struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	Type  string `json:"type"`
	// Score is a model's confidence, from 0 to 1. Gold triggers have none.
	Score      float64    `json:"score,omitempty"`
	Arguments  []Argument `json:"arguments,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
	// Extra is empty, or a JSON object with the trigger's fields that mean nothing to Evoke.
	Extra string `json:"-"`
}

// An Argument is a stretch of the text that plays a role in an event. Arguments may nest and
// overlap. One that is itself an event has the span of that event's trigger.
type Argument struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	Role  string `json:"role"`
	// Score is a model's confidence, given that the trigger is right. Gold arguments have none.
	Score float64 `json:"score,omitempty"`
	// Extra is as in [Trigger].
	Extra string `json:"-"`
}

// Attributes say how an event holds, by name: whether it is negated, say, or its realis.
type Attributes map[string]string

// These are the values of an attribute that is a flag. False means the same as no value.
const (
	True  = "true"
	False = "false"
)

// Held yields the attributes that have a value other than [False], in order of name.
func (a Attributes) Held() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range slices.Sorted(maps.Keys(a)) {
			if a[name] != False && !yield(name, a[name]) {
				return
			}
		}
	}
}

// Set gives an attribute a value, unless that is blank.
func (a *Attributes) Set(name, value string) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	if *a == nil {
		*a = Attributes{}
	}
	(*a)[name] = value
}

// MarshalJSON writes a flag as a boolean.
func (a Attributes) MarshalJSON() ([]byte, error) {
	values := map[string]any{}
	for name, value := range a {
		values[name] = value
		if value == True || value == False {
			values[name] = value == True
		}
	}
	return json.Marshal(values)
}

// UnmarshalJSON takes a boolean or a number as it is spelt, and a null as no value.
func (a *Attributes) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	for name, raw := range values {
		value := string(raw)
		if strings.ContainsAny(value[:1], `"n[{`) {
			value = ""
			if err := json.Unmarshal(raw, &value); err != nil {
				return err
			}
		}
		a.Set(name, value)
	}
	return nil
}

// Bare returns the trigger without its arguments and attributes.
func (t Trigger) Bare() Trigger {
	t.Arguments = nil
	t.Attributes = nil
	return t
}

// Extent returns the span from the first to the last character of the trigger and its arguments.
func (t Trigger) Extent() Span {
	extent := Span{t.Start, t.End}
	for _, a := range t.Arguments {
		extent = Span{min(extent.Start, a.Start), max(extent.End, a.End)}
	}
	return extent
}

// Moved returns a copy of the trigger in which its span, and those of its arguments, are what move makes of them.
func (t Trigger) Moved(move func(Span) Span) Trigger {
	moved := move(Span{t.Start, t.End})
	t.Start, t.End = moved.Start, moved.End
	t.Arguments = slices.Clone(t.Arguments)
	for i := range t.Arguments {
		a := &t.Arguments[i]
		moved := move(Span{a.Start, a.End})
		a.Start, a.End = moved.Start, moved.End
	}
	return t
}

// Shifted is like [Trigger.Moved], by a number of characters.
func (t Trigger) Shifted(by int) Trigger {
	return t.Moved(func(s Span) Span { return Span{s.Start + by, s.End + by} })
}

// Tidy trims white space from both ends of each trigger and argument, fills in its text, orders them by
// position and then by type or role, and merges those that are the same. They must lie within the text.
func (d *Document) Tidy() {
	if len(d.Triggers) == 0 {
		return
	}
	text := NewTextIndex(d.Text)
	for i, t := range d.Triggers {
		t = t.Moved(text.trim)
		t.Text = text.Slice(t.Start, t.End)
		for k, a := range t.Arguments {
			t.Arguments[k].Text = text.Slice(a.Start, a.End)
		}
		d.Triggers[i] = t
	}
	slices.SortStableFunc(d.Triggers, compareTriggers)
	merged := d.Triggers[:1]
	for _, t := range d.Triggers[1:] {
		if last := &merged[len(merged)-1]; compareTriggers(*last, t) == 0 {
			last.absorb(t)
		} else {
			merged = append(merged, t)
		}
	}
	for i, t := range merged {
		slices.SortStableFunc(t.Arguments, compareArguments)
		merged[i].Arguments = slices.CompactFunc(t.Arguments, func(a, b Argument) bool {
			return compareArguments(a, b) == 0
		})
		if len(t.Attributes) == 0 {
			merged[i].Attributes = nil
		}
	}
	d.Triggers = merged
}

func compareTriggers(a, b Trigger) int {
	return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Type, b.Type))
}

func compareArguments(a, b Argument) int {
	return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Role, b.Role))
}

// absorb adds the arguments of another event with the same trigger, and the attributes that t does not hold.
func (t *Trigger) absorb(other Trigger) {
	t.Arguments = append(t.Arguments, other.Arguments...)
	t.Attributes = maps.Clone(t.Attributes)
	for name, value := range other.Attributes {
		if own := t.Attributes[name]; own == "" || own == False {
			t.Attributes.Set(name, value)
		}
	}
}

// trim returns a span without the white space at its ends.
func (x TextIndex) trim(s Span) Span {
	selected := x.Slice(s.Start, s.End)
	rest := strings.TrimLeftFunc(selected, unicode.IsSpace)
	start := s.Start + utf8.RuneCountInString(selected[:len(selected)-len(rest)])
	return Span{start, start + utf8.RuneCountInString(strings.TrimSpace(rest))}
}
