package server

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
)

// A stream is the parts of an answer of /v1/passages, put together.
type stream struct {
	outline
	passages []passage
	files    map[string]string
	last     part
}

func (r *running) stream(text string) stream {
	_, answer := r.ask("/v1/passages", request(text))
	s := stream{files: map[string]string{}}
	for line := range strings.Lines(answer) {
		var p part
		check(r.t, json.Unmarshal([]byte(line), &p))
		switch {
		case p.Start != nil:
			s.outline = *p.Start
		case p.Passage != nil:
			s.passages = append(s.passages, *p.Passage)
		case p.File != nil:
			s.files[p.File.Format] += p.File.Text
		}
		s.last = p
	}
	return s
}

func TestPassagesCoverTheTextAndHaveTheTriggersOfPredict(t *testing.T) {
	splits, err := news.Read(t.Context())
	check(t, err)
	r := start(t, inProcess(), train(t, inProcess(), sparseCRF, host.Job{Train: splits.Train}), Defaults)
	article := "🔥 " + strings.Join(news.Unseen, " ")
	for name, c := range map[string]struct {
		text    string
		several bool
	}{
		"no text":       {"", false},
		"only space":    {" \n ", false},
		"odd forms":     {"Rebels at-\ntacked. He was ﬁred. She ｄｉｅｄ.", false},
		"paragraphs":    {strings.Repeat(article+"\r\n\r\n", 12), true},
		"no stops":      {strings.Repeat("men attacked ", 1000), true},
		"one long word": {"Men attacked " + strings.Repeat("QUJD", 3000) + " and attacked.", true},
		"a long blank":  {"Men attacked." + strings.Repeat("\n", 12000) + "Men attacked.", true},
		"one long line": {strings.Repeat(article+" ", 30), true},
	} {
		got := r.stream(c.text)
		if several := len(got.passages) > 1; several != c.several {
			t.Errorf("%s: %d passages", name, len(got.passages))
		}
		var text []rune
		var triggers []core.Trigger
		for _, p := range got.passages {
			if p.Start != len(text) || p.End > len(text)+longestPassage {
				t.Errorf("%s: after %d, a passage runs from %d to %d", name, len(text), p.Start, p.End)
			}
			text = append(text, []rune(p.Text)...)
			triggers = append(triggers, p.Triggers...)
		}
		if string(text) != c.text || len(text) != got.Length || !got.last.Done {
			t.Errorf("%s: the passages make another text", name)
		}
		if diff := cmp.Diff(r.predict(c.text), triggers, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDownloadsKeepTextAsText(t *testing.T) {
	r, _ := startGated(t, Defaults)
	want := map[string]string{
		"csv": "id,start,end,text,type,score,sentence\ntext,5,9,died,Die,1,'=1+1 died\n",
		"jsonl": `{"id":"text","text":"=1+1 died",` +
			`"triggers":[{"start":5,"end":9,"text":"died","type":"Die","score":1}]}` + "\n",
	}
	if diff := cmp.Diff(want, r.stream("=1+1 died").files); diff != "" {
		t.Error(diff)
	}
}

func TestALongDownloadArrivesWhole(t *testing.T) {
	r, _ := startGated(t, Defaults)
	text := strings.Repeat("🔥", 150_000)
	want := `{"id":"text","text":"` + text + `","triggers":[]}` + "\n"
	if got := r.stream(text).files["jsonl"]; got != want {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
}

func TestAFailureEndsThePassagesWithAnError(t *testing.T) {
	r, _ := startGated(t, Defaults)
	got := r.stream(strings.Repeat("Two men died.\n\n", 200) + "Then fail.")
	if len(got.passages) != 1 || !strings.Contains(got.last.Error, "the server's log") {
		t.Errorf("got %d passages, and then %+v", len(got.passages), got.last)
	}
}
