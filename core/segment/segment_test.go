package segment

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
)

// show writes sentences with spaces between their tokens, and bars between them.
func show(sentences []core.Sentence) string {
	var shown []string
	for _, s := range sentences {
		var words []string
		for _, token := range s.Tokens {
			words = append(words, token.Text)
		}
		shown = append(shown, strings.Join(words, " "))
	}
	return strings.Join(shown, "|")
}

// wantSplits checks how each text is split. Its own tokens, given back, must read the same.
func wantSplits(t *testing.T, layout core.Layout, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		d := core.Document{Text: c[0], Layout: layout}
		if got := show(Sentences(d)); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
		d.Words = Words(d)
		if got := show(Sentences(d)); got != c[1] {
			t.Errorf("%q with its tokens gives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestSentenceEnds(t *testing.T) {
	wantSplits(t, core.Prose, [][2]string{
		{
			"Gen. Ito quit. The U.S. Army left on Jan. 3. Mr. Lee agreed.",
			"Gen . Ito quit .|The U . S . Army left on Jan . 3 .|Mr . Lee agreed .",
		},
		{`"Run!" he said. "Now." She ran`, `" Run ! " he said .|" Now . "|She ran`},
		{"A title\r\n\r\nA cell-induced\r\nrise of 3.5", "A title|A cell - induced rise of 3 . 5"},
		{"东京地震。三人死亡", "东 京 地 震 。|三 人 死 亡"},
		{"ሰው ሞተ። ሄዱ።", "ሰው ሞተ ።|ሄዱ ።"},
		{" \n\t", ""},
		{"the pipe burst. we left. nobody came.", "the pipe burst .|we left .|nobody came ."},
		{"why? mr. lee said no. i left the u.s. army", "why ?|mr . lee said no .|i left the u . s . army"},
		{`"run!" he said... and ran`, `" run ! " he said . . . and ran`},
		{"The pipe burst. we left.", "The pipe burst .|we left ."},
		{"First Bancorp. said so, as did C. albicans.", "First Bancorp . said so , as did C . albicans ."},
		{"Der Wirt starb am 4. Juli in Bonn.", "Der Wirt starb am 4 . Juli in Bonn ."},
		{"Bonn, 4. Juli. Es war sein 80. Geburtstag.", "Bonn , 4 . Juli .|Es war sein 80 . Geburtstag ."},
		{"Er starb 1990. Juli kam.", "Er starb 1990 .|Juli kam ."},
		{"He was 49. Police came.", "He was 49 .|Police came ."},
	})
}

func TestASentenceALine(t *testing.T) {
	wantSplits(t, core.Lines, [][2]string{
		{"Chief resigns\r\nRebels attack\n\nThree die\rNo more", "Chief resigns|Rebels attack|Three die|No more"},
		{"He left. She came. At-\ntacked", "He left . She came . At -|tacked"},
	})
}

func TestPlainForms(t *testing.T) {
	wantSplits(t, core.Prose, [][2]string{
		{"ﬁred ｄｉｅｄ ２０ 𝐬𝐡𝐨𝐭 ar\u00adrested cafe\u0301", "fired died 20 shot arrested café"},
		{"he \x1b[1;31mdied\x1b[0m.", "he died ."},
		{"5 µg/m² ½，👩‍👩‍👧🇫🇷👍🏽", "5 µg / m² ½ ， 👩‍👩‍👧 🇫🇷 👍🏽"},
	})
}

func TestHyphensAtLineEnds(t *testing.T) {
	wantSplits(t, core.Prose, [][2]string{
		{"at-\ntacked ar- \r\n  rested ﬁ\u00ad\nred DE-\nSTROYED", "attacked arrested fired DESTROYED"},
		{"de-\nmon-\nstrated, counter-at-\ntacked", "demonstrated , counter - attacked"},
		{"anti-\nAmerican VEGF-\ninduced 5-\nfold X-\nray", "anti - American VEGF - induced 5 - fold X - ray"},
		{"drug-\ninduced self-\nmade un-\nrelated", "drug - induced self - made unrelated"},
		{"cease-\nfire, a cease-fire", "cease - fire , a cease - fire"},
		{"state-of-\nthe-art pre-\nand post-war", "state - of - the - art pre - and post - war"},
		{"he left -\nand ran-\n\naway", "he left - and ran -|away"},
	})
}

func TestAddresses(t *testing.T) {
	wantSplits(t, core.Prose, [][2]string{
		{"See https://example.org/a-b?c=1&d=2#e. He left.", "See https://example.org/a-b?c=1&d=2#e .|He left ."},
		{"(www.example.org/Fire_(band)), <ftp://x/y>", "( www.example.org/Fire_(band) ) , < ftp://x/y >"},
		{"Write to ann.shot+x@mail.example.org.", "Write to ann.shot+x@mail.example.org ."},
		{"example.org/two-killed, Amazon.com, and/or", "example.org/two-killed , Amazon . com , and / or"},
		{"见http://example.org/a死亡", "见 http://example.org/a 死 亡"},
		{"5@3 @ann", "5 @ 3 @ ann"},
	})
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
		text := strings.ReplaceAll(rapid.String().Draw(t, "text"), "\x1b[", "") // no colour codes
		joined := ""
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
	units := Units([]core.Document{d})
	found := 0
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

func TestBlocksKeepTheirLayout(t *testing.T) {
	d := core.Document{Text: "<p>One <b>di</b>ed.</p><p>Caf&eacute;s shut.</p>", Layout: core.HTML}
	units := Units([]core.Document{d})
	if len(units) != 2 || show(Sentences(units[0])) != "One died ." || show(Sentences(units[1])) != "Cafés shut ." {
		t.Errorf("got %+v", units)
	}
}

func TestNoBlockPartsAnEventFromItsArguments(t *testing.T) {
	d := core.Document{Text: "Men came. They died. It was in Lima. Rain fell."}
	d.Triggers = []core.Trigger{{Start: 15, End: 19, Type: "Die", Arguments: []core.Argument{
		{Start: 0, End: 3, Role: "Victim"}, {Start: 31, End: 35, Role: "Place"},
	}}}
	units := Units([]core.Document{d})
	if len(units) != 2 || units[1].Text != "Rain fell." || units[0].Check() != nil {
		t.Errorf("got %+v", units)
	}
}
