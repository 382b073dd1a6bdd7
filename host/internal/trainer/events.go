package trainer

import (
	"context"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
)

// maxRoles is the most roles in a model, and the most values of attributes. FrameNet has about 1,300 roles.
const maxRoles = 5000

// addEvents gives the training sentences their events, for a pipeline that finds arguments.
func (d *Data) addEvents(ctx context.Context, soft bool) error {
	d.Schema = core.SchemaOf(d.train)
	if d.Schema.IsZero() {
		return errors.New("the pipeline has [arguments], but no training trigger has an argument or an attribute; " +
			"see what is read with: evoke inspect PATH, or train a pipeline for triggers alone, such as s2jdn")
	}
	roles := len(d.Schema.RoleNames())
	values := 0
	for _, some := range d.Schema.Attributes {
		values += len(some)
	}
	if max(roles, values) > maxRoles {
		return fmt.Errorf("there are %d roles and %d values of attributes, and a model can have at most %d of each; "+
			"check that they are not ids or comments with: evoke inspect PATH", roles, values, maxRoles)
	}
	given, learnt := 0, 0
	triggers := make([][]core.Trigger, len(d.train))
	for i, doc := range d.train {
		doc.Triggers = likely(doc.Triggers, soft)
		doc.Tidy()
		triggers[i] = doc.Triggers
		for _, t := range doc.Triggers {
			given += len(t.Arguments)
		}
	}
	for i := range d.Sentences {
		s := &d.Sentences[i]
		s.Events, _ = d.Types.EventsIn(s, triggers[s.Document])
		for _, e := range s.Events {
			learnt += len(e.Arguments)
		}
	}
	core.Say(ctx, "with %d arguments in %d role(s), and %d attribute(s)", given, roles, len(d.Schema.Attributes))
	if learnt < given {
		core.Say(ctx, "%d argument(s) are outside their trigger's sentence, or share all their words with another; "+
			"they are not learnt from", given-learnt)
	}
	return nil
}
