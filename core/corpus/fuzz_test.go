package corpus

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/evoke-nlp/evoke/core/segment"
)

// FuzzReaders gives the same bytes to each reader, and to recognition. Whatever one
// accepts must have words and triggers that select their own text.
func FuzzReaders(f *testing.F) {
	texts := map[string]string{}
	err := filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			f.Add(data)
			texts[scan.Stem(path)] = string(data)
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	texts["stdin"], texts["post1"] = "They fired him, and 🔥 he flew home.", "<post>They fired him &amp; sued.</post>"
	for _, seed := range []string{
		`{"text": "a b", "triggers": [{"start": 0, "end": 1, "type": "T"}], "word_offsets": [[[0,1],[2,3]]]}`,
		`[{"words": ["a"], "sentence_id": "d_1", "golden-event-mentions": [{"event_type": "T", "trigger": {"start": ` +
			`0, "end": 1, "text": "a"}}]}]`,
		`{"doc_id": "d", "tokens": ["a", "b"], "sentence_starts": [0, 1], "sentences": [[[1, 2]]], ` +
			`"event_mentions": [{"event_type": "T", "trigger": {"start": 0, "end": 2}}]}`,
		`{"sentence": ["a"], "event": [[[0, 0, "T"]]], "s_start": 0}`,
		"id,start,end,text,type\nstdin,5,10,fired,T\n", "title\nid;text\n1;\"a\nb\"\n", "word,label\na,O\n\"b\",B-T\n",
		"# newdoc\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n" +
			"2\tb\t_\t_\t_\t_\t1\t_\t_\tSpaceAfter=No\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range append(Formats(), "") {
			docs, _ := Read(t.Context(), Options{Format: format, Stdin: bytes.NewReader(data), Texts: texts,
				SkipMismatches: true}, Stdin)
			for _, d := range docs {
				text := []rune(d.Text)
				for _, x := range d.Triggers {
					if x.Text == "" || string(text[x.Start:x.End]) != x.Text {
						t.Errorf("%s: trigger %+v in %q", format, x, d.Text)
					}
				}
				reached := 0
				for _, s := range slices.Concat(segment.Words(d)...) {
					if s.Start < reached || s.End <= s.Start || s.End > len(text) {
						t.Errorf("%s: word %v in %q", format, s, d.Text)
					}
					reached = s.End
				}
			}
		}
	})
}
