package segment

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
)

func TestSentencesAndWords(t *testing.T) {
	for text, want := range map[string]string{
		"Gen. Ito quit. The U.S. Army left on Jan. 3. Mr. Lee agreed.": "Gen . Ito quit .|The U . S . Army left on Jan . 3 .|Mr . Lee agreed .",
		"\"Run!\" he said. \"Now.\" She ran":                           `" Run ! " he said .|" Now . "|She ran`,
		"A title\r\n\r\nA cell-induced\r\nrise of 3.5":                 "A title|A cell - induced rise of 3 . 5",
		"东京地震。三人死亡":                                                    "东 京 地 震 。|三 人 死 亡",
		"cafe\u0301 👩‍👩‍👧🇫🇷":                                           "cafe\u0301 👩‍👩‍👧 🇫🇷",
		" \n\t":                                                        "",
	} {
		var got []string
		for _, s := range Sentences(core.Document{Text: text}) {
			var words []string
			for _, token := range s.Tokens {
				words = append(words, token.Text)
			}
			got = append(got, strings.Join(words, " "))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestEveryVisibleCharacterIsInOneWord(t *testing.T) {
	visible := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) {
				return -1
			}
			return r
		}, text)
	}
	property.Check(t, func(t *rapid.T) {
		text, joined := rapid.String().Draw(t, "text"), ""
		for _, s := range Sentences(core.Document{Text: text}) {
			for _, token := range s.Tokens {
				joined += string([]rune(text)[token.Start:token.End])
			}
		}
		if visible(joined) != visible(text) {
			t.Fatalf("got %q", joined)
		}
	})
}

func TestTextWithNoStopIsCutButNotLost(t *testing.T) {
	sentences := Sentences(core.Document{Text: strings.Repeat("word ", 2*MaxWords+1)})
	if len(sentences) != 3 || len(sentences[1].Tokens) != MaxWords || len(sentences[2].Tokens) != 1 {
		t.Errorf("got %d sentences", len(sentences))
	}
}

func TestOneDocumentBecomesBlocksWithAllItsTriggers(t *testing.T) {
	const sentence = "Two mén died. "
	d := core.Document{Text: strings.Repeat(sentence, 200)}
	for i := range 200 {
		d.Triggers = append(d.Triggers, core.Trigger{Start: 14*i + 8, End: 14*i + 12, Type: "Die"})
	}
	units, found := Units([]core.Document{d}), 0
	for _, unit := range units {
		for _, trigger := range unit.Triggers {
			if string([]rune(unit.Text)[trigger.Start:trigger.End]) == "died" {
				found++
			}
		}
	}
	if len(units) != 50 || found != 200 {
		t.Errorf("%d blocks with %d triggers", len(units), found)
	}
}
