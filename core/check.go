package core

import (
	"fmt"
	"unicode/utf8"
)

// Check reports the first trigger, argument or word of the document that does not lie within its text.
func (d Document) Check() error {
	if len(d.Triggers) == 0 && len(d.Words) == 0 {
		return nil
	}
	length := utf8.RuneCountInString(d.Text)
	check := func(what string, s Span) error {
		if 0 <= s.Start && s.Start < s.End && s.End <= length {
			return nil
		}
		return fmt.Errorf("document %.60q: %s runs from %d to %d, but the text has %d characters; "+
			"offsets count Unicode code points from 0, and the end is excluded", d.ID, what, s.Start, s.End, length)
	}
	for _, t := range d.Triggers {
		if err := check("a trigger", Span{t.Start, t.End}); err != nil {
			return err
		}
		for _, a := range t.Arguments {
			if err := check("an argument", Span{a.Start, a.End}); err != nil {
				return err
			}
		}
	}
	for _, sentence := range d.Words {
		for _, word := range sentence {
			if err := check("a word", word); err != nil {
				return err
			}
		}
	}
	return nil
}
