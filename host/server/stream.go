package server

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

// A part is a line of the answer of /v1/passages. It has one of these fields.
type part struct {
	Start   *outline   `json:"start,omitempty"`
	Passage *passage   `json:"passage,omitempty"`
	File    *filePiece `json:"file,omitempty"`
	Done    bool       `json:"done,omitempty"`
	Error   string     `json:"error,omitempty"`
}

// An outline says what is to come.
type outline struct {
	Length int        `json:"length"` // of the text
	Types  core.Types `json:"types"`
	// Events says that the model finds arguments or attributes.
	Events bool `json:"events,omitempty"`
}

// A filePiece is the next stretch of the result as a file to download.
type filePiece struct {
	Format string `json:"format"`
	Text   string `json:"text"`
}

// lines yields a part as lines of JSON. A long file becomes several, so that a browser reads each quickly.
func (p part) lines(yield func([]byte) bool) {
	const longestFilePiece = 256 << 10 // bytes
	for p.File != nil && len(p.File.Text) > longestFilePiece {
		cut := longestFilePiece
		for cut > 1 && !utf8.RuneStart(p.File.Text[cut]) {
			cut--
		}
		if !yield(part{File: &filePiece{p.File.Format, p.File.Text[:cut]}}.line()) {
			return
		}
		p.File = &filePiece{p.File.Format, p.File.Text[cut:]}
	}
	yield(p.line())
}

func (p part) line() []byte {
	line, _ := json.Marshal(p) // strings and finite numbers always have a JSON form
	return append(line, '\n')
}

// downloadFormats are those in which a page offers the result.
var downloadFormats = []string{"csv", "jsonl"}

// passages tags a text a passage at a time, and sends each as soon as it is ready.
func (s *server) passages(w http.ResponseWriter, r *http.Request) error {
	docs, leave, err := s.enter(w, r, parseOne)
	if err != nil {
		return err
	}
	doc := docs[0]
	text := []rune(doc.Text)
	var passages []passage
	start := outline{Length: len(text)}
	err = s.supervisor.use(func(model *host.Model) error {
		passages = cutPassages(text, model.Sentences(doc))
		start.Types = model.Types()
		start.Events = !model.Schema().IsZero()
		return nil
	})
	if err != nil {
		leave()
		return err
	}

	// There is room for all the parts, so that the work never waits for the client.
	parts := make(chan part, len(passages)+len(text)/longPassage+len(downloadFormats)+2)
	parts <- part{Start: &start}
	go func() {
		defer close(parts)
		defer leave()
		if err := s.tagPassages(r.Context(), doc, passages, parts); err != nil {
			parts <- part{Error: refusalOf(r, err).Message}
		}
	}()

	w.Header().Set("Content-Type", "application/x-ndjson")
	for p := range parts {
		// If the client has gone or stalled, these fail and the request is cancelled, which ends the work.
		for line := range p.lines {
			_ = s.transfers.write(w, line)
		}
		_ = http.NewResponseController(w).Flush()
	}
	return nil
}

// tagPassages sends each passage, and then the whole result as files to download.
func (s *server) tagPassages(ctx context.Context, doc core.Document, passages []passage, parts chan<- part) error {
	doc.ID = cmp.Or(doc.ID, "text") // a row of CSV needs one
	doc.Triggers = nil
	doc.Unlabelled = false
	for _, p := range passages {
		if err := s.tagPassage(ctx, &p, doc.Layout); err != nil {
			return err
		}
		doc.Triggers = append(doc.Triggers, p.Triggers...)
		for _, piece := range p.divide() {
			parts <- part{Passage: &piece}
		}
	}
	for _, format := range downloadFormats {
		file, err := corpus.Encode(format, doc)
		if err != nil {
			return err
		}
		parts <- part{File: &filePiece{format, string(file)}}
	}
	parts <- part{Done: true}
	return nil
}

// tagPassage fills in a passage's words and triggers.
func (s *server) tagPassage(ctx context.Context, p *passage, layout core.Layout) error {
	doc := core.Document{Text: p.Text, Layout: layout, Words: [][]core.Span{}}
	p.Words = [][2]int{}
	for _, sentence := range p.sentences {
		spans := make([]core.Span, len(sentence.Tokens))
		for i, token := range sentence.Tokens {
			spans[i] = core.Span{Start: token.Start - p.Start, End: token.End - p.Start}
			p.Words = append(p.Words, [2]int{token.Start, token.End})
		}
		doc.Words = append(doc.Words, spans)
	}
	tagged, err := s.tag(ctx, doc)
	if err != nil {
		return err
	}
	p.Triggers = []core.Trigger{}
	for _, t := range tagged[0].Triggers {
		p.Triggers = append(p.Triggers, t.Shifted(p.Start))
	}
	return nil
}
