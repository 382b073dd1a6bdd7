package score

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
)

// marked makes a document with a trigger between each pair of asterisks, whose type is its first letter.
func marked(id, text string) core.Document {
	d := core.Document{ID: id}
	for i, part := range strings.Split(text, "*") {
		if start := len([]rune(d.Text)); i%2 == 1 {
			d.Triggers = append(d.Triggers, core.Trigger{Start: start, End: start + len([]rune(part)), Type: part[:1]})
		}
		d.Text += part
	}
	d.Tidy()
	return d
}

func TestAlign(t *testing.T) {
	gold := []core.Document{marked("a", "Él *died*."), marked("b", "They *opened\nfire*, then *left*.")}
	for name, c := range map[string]struct {
		predicted []core.Document
		want      Counts
		failure   string
	}{
		"tokens in one document": {[]core.Document{marked("x", "Él *died* .\nThey *opened fire* , *then* left .")},
			Counts{3, 3, 2}, ""},
		"another order":      {[]core.Document{gold[1], marked("a", "*Él* died .")}, Counts{3, 3, 2}, ""},
		"a document missing": {[]core.Document{gold[1]}, Counts{3, 2, 2}, ""},
		"another text": {[]core.Document{marked("b", "They opened fires")}, Counts{},
			`document "b": the gold text has "pened\nfire, then left."`},
		"an unknown id": {[]core.Document{marked("c", "Él died")}, Counts{},
			`no gold document has the id "c"`},
	} {
		aligned, err := Align(t.Context(), gold, c.predicted)
		if c.failure != "" {
			if err == nil || !strings.Contains(err.Error(), c.failure) {
				t.Errorf("%s: got %v", name, err)
			}
		} else if err != nil || Documents(gold, aligned).Classification != c.want {
			t.Errorf("%s: got %v, %v", name, aligned, err)
		}
	}
}

func TestErrorsAndConfusions(t *testing.T) {
	gold, predicted := marked("a", "No. They *died* and *left*. Yes."), marked("a", "No. *They* *died* and left. Yes.")
	predicted.Triggers[1].Type = "x"
	errs := Errors([]core.Document{gold}, []core.Document{predicted})
	if diff := cmp.Diff(Error{"a", 9, 13, "d", "x", "They ", "died", " and left."}, errs[1]); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Confusion{{"", "T", 1}, {"d", "x", 1}, {"l", "", 1}}, Confusions(errs)); diff != "" {
		t.Error(diff)
	}
}
