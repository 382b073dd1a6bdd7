package tokenizer

import (
	"strings"
	"testing"
)

func TestPieces(t *testing.T) {
	vocabulary := strings.Fields("[UNK] [CLS] [SEP] cafe café Café ##s i [ ] cls 東 a b $")
	for config, cases := range map[string]map[string]string{
		`{"do_lower_case": true}`: {
			"Cafés": "cafe ##s", "İ": "i", "a\u00a0b": "a b", "\ufeffa": "a", "[CLS]": "[ cls ]",
			"東京a": "東 [UNK] a", "$a": "$ a", "\u00ad": "", "cafex": "[UNK]",
		},
		`{"do_lower_case": false}`:                        {"Cafés": "Café ##s"},
		`{"do_lower_case": true, "strip_accents": false}`: {"Cafés": "café ##s"},
	} {
		files := map[string][]byte{wordPieceFile: []byte(strings.Join(vocabulary, "\r\n")), ConfigFile: []byte(config)}
		tokenizer, err := New(files, true)
		if err != nil {
			t.Fatal(err)
		}
		for word, want := range cases {
			var got []string
			for _, id := range tokenizer.Encode(word) {
				got = append(got, vocabulary[id])
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: %q gives %q, want %q", config, word, got, want)
			}
		}
	}
}
