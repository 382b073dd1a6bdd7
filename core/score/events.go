package score

import (
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// Events are the scores of arguments and attributes, micro-averaged over the documents added.
// The zero value is ready to use.
type Events struct {
	// Arguments is nil until either side has had an argument.
	Arguments *Arguments `json:"arguments,omitempty"`
	// Attributes counts, by its name, the distinct triggers that hold an attribute, each with its
	// type and the attribute's value. The case of a value makes no difference.
	Attributes map[string]Counts `json:"attributes,omitempty"`
}

// Arguments are the measures of TextEE (Huang et al., 2024).
type Arguments struct {
	// Identification counts distinct pairs of event type and argument span.
	Identification Counts `json:"identification"`
	// Classification also asks for the role.
	Classification Counts `json:"classification"`
	// Attached also asks for the trigger's span.
	Attached Counts `json:"attached"`
	// Roles splits Attached by role.
	Roles map[string]Counts `json:"roles"`
}

// A fact is one thing that a trigger says. Each measure leaves some of its fields empty.
type fact struct {
	trigger, argument core.Span
	eventType         string
	name, value       string // of a role or an attribute
}

func argumentFacts(triggers []core.Trigger) (facts []fact) {
	for _, t := range triggers {
		for _, a := range t.Arguments {
			facts = append(facts, fact{
				trigger:   core.Span{Start: t.Start, End: t.End},
				argument:  core.Span{Start: a.Start, End: a.End},
				eventType: t.Type,
				name:      a.Role,
			})
		}
	}
	return facts
}

func attributeFacts(triggers []core.Trigger) (facts []fact) {
	for _, t := range triggers {
		for name, value := range t.Attributes.Held() {
			span := core.Span{Start: t.Start, End: t.End}
			facts = append(facts, fact{trigger: span, eventType: t.Type, name: name, value: strings.ToLower(value)})
		}
	}
	return facts
}

// Add counts the arguments and attributes of one document's triggers.
func (e *Events) Add(gold, predicted []core.Trigger) {
	whole := func(f fact) fact { return f }
	for f, c := range match(attributeFacts(gold), attributeFacts(predicted), whole) {
		if e.Attributes == nil {
			e.Attributes = map[string]Counts{}
		}
		e.Attributes[f.name] = e.Attributes[f.name].Plus(c)
	}

	goldFacts, predictedFacts := argumentFacts(gold), argumentFacts(predicted)
	if len(goldFacts)+len(predictedFacts) == 0 {
		return
	}
	if e.Arguments == nil {
		e.Arguments = &Arguments{Roles: map[string]Counts{}}
	}
	a := e.Arguments
	withoutRole := func(f fact) fact { return fact{argument: f.argument, eventType: f.eventType} }
	for _, c := range match(goldFacts, predictedFacts, withoutRole) {
		a.Identification = a.Identification.Plus(c)
	}
	withRole := func(f fact) fact { return fact{argument: f.argument, eventType: f.eventType, name: f.name} }
	for _, c := range match(goldFacts, predictedFacts, withRole) {
		a.Classification = a.Classification.Plus(c)
	}
	for f, c := range match(goldFacts, predictedFacts, whole) {
		a.Attached = a.Attached.Plus(c)
		a.Roles[f.name] = a.Roles[f.name].Plus(c)
	}
}

// EventsOf scores the arguments and attributes of each predicted document against the gold one at the same index.
func EventsOf(gold, predicted []core.Document) (e Events) {
	for i := range gold {
		e.Add(gold[i].Triggers, predicted[i].Triggers)
	}
	return e
}

// System is like [Documents], for a system with a schema. It also scores the arguments
// and attributes, as far as the system finds them and the gold has them.
func System(gold, predicted []core.Document, schema core.Schema) *Scores {
	scores := Documents(gold, predicted)
	scores.Events = EventsOf(gold, predicted).Within(schema)
	return scores
}

// AllAttributes returns the counts of all attributes together.
func (e Events) AllAttributes() (all Counts) {
	for _, c := range e.Attributes {
		all = all.Plus(c)
	}
	return all
}

// Headline returns the one measure that sums the events up: attached arguments or, if the gold has none, attributes.
func (e Events) Headline() Counts {
	if e.Arguments != nil && e.Arguments.Attached.Gold > 0 {
		return e.Arguments.Attached
	}
	return e.AllAttributes()
}

// Within keeps the scores that mean something for a system with a schema: those
// of arguments, and of attributes, if both the system and the gold have any.
func (e Events) Within(schema core.Schema) Events {
	if len(schema.Roles) == 0 || e.Arguments != nil && e.Arguments.Attached.Gold == 0 {
		e.Arguments = nil
	}
	if len(schema.Attributes) == 0 || e.AllAttributes().Gold == 0 {
		e.Attributes = nil
	}
	return e
}

// IsEmpty reports whether there are no scores.
func (e Events) IsEmpty() bool { return e.Arguments == nil && e.Attributes == nil }
