package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// This file has what the formats share that give events arguments.

const (
	incompleteArgument = "an argument needs a role, and its own start and end or those of an entity that it names"
	// unnamedRole is that of a relation with no label.
	unnamedRole = "Argument"
	// untypedEntity is written where a format wants the type of an argument's entity, which Evoke does not keep.
	untypedEntity = "Entity"
)

// badArgument reports an argument that cannot be read. It returns nil if that is to be left out,
// as it is unless arguments are needed.
func (in *Source) badArgument(line int, format string, args ...any) error {
	fault := in.Faultf(line, format, args...)
	if (in.options.NeedsArguments || in.strictArguments) && !in.options.SkipMismatches {
		return fmt.Errorf("%w\n  mend it, or leave such arguments out with --skip-mismatches", fault)
	}
	if !in.options.ToTag {
		in.remarkAs("unreadable argument", fmt.Errorf("%w; such arguments are left out", fault))
	}
	return nil
}

// arguments checks marks against a text, and returns them as arguments.
func (in *Source) arguments(text ruler, marks []mark, unit Unit) (arguments []core.Argument, err error) {
	for _, m := range marks {
		t, problem := text.trigger(m, unit)
		if m.fragments == nil || scan.IsBlank(m.eventType) {
			problem = incompleteArgument
		} else if problem != "" {
			problem = fmt.Sprintf("for the argument %.40q, %s", m.eventType, problem)
		}
		if problem == "" {
			arguments = append(arguments,
				core.Argument{Start: t.Start, End: t.End, Role: t.Type, Score: t.Score, Extra: t.Extra})
		} else if err := in.badArgument(m.line, "%s", problem); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// as returns a mark's span as an argument with a role.
func (m mark) as(role string) mark {
	return mark{line: m.line, eventType: role, fragments: m.fragments, text: m.text}
}

// A relation is an arrow from one span to another in a labelling tool, by their ids.
type relation struct{ from, to, role string }

// relate makes each relation an argument of the marks that it starts from. ids holds the id of each
// mark, and others the spans that are no triggers.
func (in *Source) relate(line int, marks []mark, ids []string, others map[string]mark, relations []relation) error {
	byID := map[string][]int{}
	for i, id := range ids {
		byID[id] = append(byID[id], i)
	}
	for _, r := range relations {
		target, found := others[r.to]
		if at := byID[r.to]; at != nil {
			target, found = marks[at[0]], true
			in.remarkOnRelations(line)
		}
		if _, fromOther := others[r.from]; fromOther {
			in.dropFromRecord(1, droppedAnnotations)
			continue
		}
		if !found || byID[r.from] == nil {
			err := in.badArgument(line, "a relation joins %.40q and %.40q, which are not both spans", r.from, r.to)
			if err != nil {
				return err
			}
			continue
		}
		for _, i := range byID[r.from] {
			marks[i].arguments = append(marks[i].arguments, target.as(roleOrUnnamed(r.role)))
		}
	}
	return nil
}

func roleOrUnnamed(role string) string {
	if scan.IsBlank(role) {
		return unnamedRole
	}
	return role
}

func (in *Source) remarkOnRelations(line int) {
	if !in.options.ToTag {
		in.remark(line, "a relation is read as an argument of the span that it starts from, and every span is still a "+
			`trigger; drop the labels of participants in the pipeline, as with --set types.Person=`)
	}
}

// tidyEvents tidies a document, and counts what that merges.
func (in *Source) tidyEvents(d *core.Document) error {
	for i := range d.Triggers {
		t := &d.Triggers[i]
		t.Type = strings.TrimSpace(t.Type)
		for k := range t.Arguments {
			t.Arguments[k].Role = strings.TrimSpace(t.Arguments[k].Role)
		}
	}
	before := tally(d.Triggers)
	d.Tidy()
	after := tally(d.Triggers)
	d.Merged = core.Merged{Events: before.triggers - after.triggers, Arguments: before.arguments - after.arguments}
	in.dropFromRecord(before.withFields-after.withFields, "fields of triggers that repeat another's span and type")
	in.dropFromRecord(d.Merged.Events, "events that share a trigger and a type, which become one")
	in.dropFromRecord(d.Merged.Arguments, "arguments that their trigger already has")

	var err error
	for i, t := range d.Triggers {
		if t.Text == "" {
			return in.Faultf(0, "a %.60q trigger of document %.60q is only white space; remove it", t.Type, d.ID)
		}
		d.Triggers[i].Arguments = slices.DeleteFunc(t.Arguments, func(a core.Argument) bool {
			if a.Text == "" {
				err = errors.Join(err, in.badArgument(0, "an argument of document %.60q is only white space", d.ID))
			}
			return a.Text == ""
		})
	}
	return err
}

// An eventTally counts the parts of some triggers.
type eventTally struct{ triggers, withFields, arguments, attributes int }

func tally(triggers []core.Trigger) (n eventTally) {
	for _, t := range triggers {
		n.triggers++
		n.arguments += len(t.Arguments)
		n.attributes += len(t.Attributes)
		if t.Extra != "" {
			n.withFields++
		}
	}
	return n
}
