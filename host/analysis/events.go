package analysis

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// EventMeasures names F1 on arguments, by their identification, their classification and
// their attachment to the right trigger, and F1 on all attributes together.
var EventMeasures = []string{
	"arguments_identification_f1", "arguments_classification_f1", "arguments_attached_f1", "attributes_f1",
}

// GoldTriggerMeasures names the [EventMeasures] when the gold triggers are given.
var GoldTriggerMeasures = []string{
	"gold_triggers_arguments_identification_f1", "gold_triggers_arguments_classification_f1",
	"gold_triggers_arguments_attached_f1", "gold_triggers_attributes_f1",
}

// addEvents counts, under the measures' names, the arguments and attributes of a system that gives any.
func (t *seedCounts) addEvents(measures []string, schema core.Schema, gold, predicted []core.Document) {
	for i := range predicted {
		e := score.EventsOf(gold[i:i+1], predicted[i:i+1])
		if a := e.Arguments; a != nil && len(schema.Roles) > 0 {
			for k, c := range []score.Counts{a.Identification, a.Classification, a.Attached} {
				t.addF1(measures[k], i, c)
			}
		}
		if len(schema.Attributes) > 0 {
			t.addF1(measures[3], i, e.AllAttributes())
		}
	}
}
