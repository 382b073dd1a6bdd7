package client

import (
	"context"
	"errors"
	"strconv"

	"github.com/evoke-nlp/evoke/core"
)

// loading has the model's name, and the values of the flags of those names.
type loading struct {
	Model     string `json:"model"`
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Words     string `json:"words"`
}

type loaded struct {
	Handle     int        `json:"handle"`
	ID         string     `json:"id"`
	Types      core.Types `json:"types"`
	Roles      []string   `json:"roles"`
	Attributes []string   `json:"attributes"`
}

func (s *Server) load(ctx context.Context, l loading) (*loaded, error) {
	h := s.NewHost()
	h.Device, h.Precision, h.Words = l.Device, l.Precision, l.Words
	model, err := h.Load(ctx, l.Model)
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	s.loads++
	s.models[s.loads] = model
	schema := model.Schema()
	return &loaded{s.loads, model.ID(), model.Types(), schema.RoleNames(), schema.AttributeNames()}, h.Close()
}

type tagging struct {
	Handle    int      `json:"handle"`
	Texts     []string `json:"texts"`
	Threshold float64  `json:"threshold"`
	// Splits says, by a text's index, how those are split that are not plain prose.
	Splits map[int]split `json:"splits"`
}

// A split has the fields of those names in jsonl.
type split struct {
	Words  [][][2]int  `json:"word_offsets"`
	Layout core.Layout `json:"text_layout"`
}

func (t tagging) document(i int) core.Document {
	d := core.Document{ID: strconv.Itoa(i), Text: t.Texts[i], Layout: t.Splits[i].Layout}
	for _, offsets := range t.Splits[i].Words {
		sentence := make([]core.Span, len(offsets))
		for k, word := range offsets {
			sentence[k] = core.Span{Start: word[0], End: word[1]}
		}
		d.Words = append(d.Words, sentence)
	}
	return d
}

// tag sends each text's triggers, in parts that the client can read while the next are tagged.
func (s *Server) tag(ctx context.Context, t tagging, reply *Reply) error {
	const partTexts = 1024
	model := s.models[t.Handle]
	if model == nil {
		return errors.New("the model is closed")
	}
	docs := func(yield func(core.Document, error) bool) {
		for i := 0; i < len(t.Texts) && yield(t.document(i), nil); i++ {
		}
	}
	var part [][]core.Trigger
	tagged := 0
	return model.TagStream(ctx, docs, func(d core.Document) error {
		part = append(part, d.Surest(t.Threshold).Triggers)
		if tagged++; len(part) == partTexts || tagged == len(t.Texts) {
			reply.send("part", part)
			part = nil
		}
		return nil
	})
}
