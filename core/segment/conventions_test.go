package segment

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
)

// tokenized makes a document with a sentence on each line. Its tokens end at spaces, and
// at the sign ¦, which is not part of the text.
func tokenized(marked string) core.Document {
	d := core.Document{Text: strings.ReplaceAll(marked, "¦", "")}
	at := 0
	for line := range strings.SplitSeq(marked, "\n") {
		var sentence []core.Span
		for run := range strings.SplitSeq(line, " ") {
			for token := range strings.SplitSeq(run, "¦") {
				end := at + utf8.RuneCountInString(token)
				if end > at {
					sentence = append(sentence, core.Span{Start: at, End: end})
				}
				at = end
			}
			at++
		}
		d.Words = append(d.Words, sentence)
	}
	return d
}

// stored returns the conventions as a loaded model has them.
func stored(t *testing.T, c *Conventions) *Conventions {
	t.Helper()
	data, err := json.Marshal(c)
	if err != nil {
		t.Fatal(err)
	}
	var loaded *Conventions
	if err := json.Unmarshal(data, &loaded); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(c, loaded) {
		t.Fatalf("%+v is loaded as %+v", c, loaded)
	}
	return loaded
}

const treebank = `Mr. Lee¦'s up-regulation was 3.5 in the U.S. today¦.
We do¦n't know¦, and O'Neil can¦not say¦.
It¦'s in Ky. now -- or J. Ito¦'s ma'am is¦.`

func TestRawTextIsSplitAsTheCorpusWas(t *testing.T) {
	spaced := strings.ReplaceAll(treebank, "¦", " ")
	for name, c := range map[string]struct{ corpus, raw, want string }{
		"joins": {
			treebank, "Mr. Ito's down-regulation of IL-2 was 17.25 in the U.K. today.",
			"Mr. Ito 's down-regulation of IL-2 was 17.25 in the U.K. today .",
		},
		"joins, spaced": {
			spaced, "Mr. Ito's down-regulation of IL-2 was 17.25 in the U.K. today.",
			"Mr. Ito 's down-regulation of IL-2 was 17.25 in the U.K. today .",
		},
		"cuts":         {treebank, "Cannot, DON'T, isn’t, don", "Can not , DO N'T , is n’t , don"},
		"cuts, spaced": {spaced, "He didn't--she did - ma'am", "He did n't -- she did - ma'am"},
		"abbreviation": {spaced, "The Ky. Senate took vitamin D.", "The Ky. Senate took vitamin D ."},
		"plain forms":  {spaced, "a ﬁre-ﬁght at-\ntacked", "a fire-fight attacked"},
		"exceptions": {
			"cell - induced , drug - based , X - ray , war - torn , long - term , fire - proof\nanti-war , anti-tank",
			"anti-cancer acid-free", "anti-cancer acid - free",
		},
		"numbers": {
			"1,500 on May 1 , 2015 , 2,000 on May 2 , 2016 , May 3 , 2017 , May 4 , 2018 , May 5 , 2019",
			"7,250 on May 9,2020", "7,250 on May 9 , 2020",
		},
		"initials":    {spaced, "a U.N.-led force", "a U.N.-led force"},
		"no clitics":  {"I don't know John's dog .", "She isn't Mary's", "She isn't Mary's"},
		"French":      {"l' homme de l' eau , aujourd'hui", "L'usine, aujourd'hui", "L' usine , aujourd'hui"},
		"only spaces": {"He died, she said.\n(Two fled.)", "Ann left, (Bo ran.", "Ann left, (Bo ran."},
		"Chinese":     {"东京¦发生¦地震¦。\n三¦人¦死亡", "地震后五人死亡。", "地震 后 五 人 死亡 。"},
		"majority":    {"人 死亡\n人 死亡\n人死 地震", "人死亡地震", "人 死亡 地震"},
	} {
		conventions := stored(t, Learn([]core.Document{tokenized(c.corpus)}))
		if got := show(conventions.Sentences(core.Document{Text: c.raw})); got != c.want {
			t.Errorf("%s: got %q, by %+v", name, got, conventions)
		}
	}
}

func TestACorpusThatAgreesHasNoConventions(t *testing.T) {
	raw := core.Document{Text: "Mr. Lee's up-regulation isn't 3.5, at-\ntacked www.example.org/a 地震."}
	split := raw
	split.Words = Words(raw)
	for _, train := range [][]core.Document{nil, {raw}, {split}, {tokenized("cell - induced , it ' s")}} {
		if c := Learn(train); c != nil {
			t.Errorf("%v gives %+v", train, c)
		}
	}
}

func TestADocumentKeepsItsOwnTokens(t *testing.T) {
	c := Learn([]core.Document{tokenized(treebank)})
	if got := show(c.Sentences(tokenized("up¦-¦regulation don't"))); got != "up - regulation don't" {
		t.Errorf("got %q", got)
	}
}

func TestConventionsLoseNoText(t *testing.T) {
	parts := []string{"do", "n", "t", "É", "İ", "ﬁ", "3", "死", "'", "’", "-", ".", " ", "\n"}
	texts := func(t *rapid.T, parts []string) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 60).Draw(t, "parts"), "")
	}
	letters := strings.NewReplacer(" ", "", "|", "")
	property.Check(t, func(t *rapid.T) {
		c := Learn([]core.Document{tokenized(texts(t, append(parts, "¦", "¦")))})
		d := core.Document{Text: texts(t, parts)}
		var tokens []core.Token
		for s := range c.All(d) {
			tokens = append(tokens, s.Tokens...)
		}
		if err := checkOrder(tokens, d.Text); err != nil {
			t.Fatal(err)
		}
		if got, want := show(c.Sentences(d)), show(Sentences(d)); letters.Replace(got) != letters.Replace(want) {
			t.Fatalf("got %q for %q", got, want)
		}
	})
}

func TestUntokenize(t *testing.T) {
	uncovered := core.Document{Text: "<p>He died</p>", Words: [][]core.Span{{{Start: 3, End: 5}, {Start: 6, End: 10}}}}
	for want, d := range map[string]core.Document{
		"A drug-induced (rare) fit isn't?\nHe died.": tokenized("A drug - induced ( rare ) fit is n't ?\nHe died ."),
		`A war-torn town - "Ito's" - died`:           tokenized(`A war-torn town - " Ito 's " - died`),
		"东京地震，died":                                  tokenized("东京 地震 ， died"),
		"Real text , he's died":                      tokenized("Real text , he¦'s died"),
		"\n\n\nHe died\n\n\n\n":                      uncovered,
	} {
		before, _, _ := strings.Cut(d.Text, "died")
		start := utf8.RuneCountInString(before)
		d.Triggers = []core.Trigger{{Start: start, End: start + len("died"), Type: "Die"}}
		raw := Untokenize([]core.Document{d})[0]
		if raw.Text != want || raw.Words != nil || raw.Triggers[0].Text != "died" {
			t.Errorf("got %+v, want %q", raw, want)
		}
	}
}
