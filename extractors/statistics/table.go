package statistics

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
)

// pageWords is how many words' rows are computed together. The pages are fixed, so that
// a row does not depend, even in its rounding, on which text came first.
const pageWords = 128

// lookUpRows is Extract for new text. There a word's row depends on the word alone, so
// it is computed once. The row after the vocabulary's stands for every unseen word.
func (x *statistics) lookUpRows(batch *core.Batch) (*core.Block, error) {
	block := &core.Block{}
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			id, seen := x.counts.ids[x.counts.key(token.Text)]
			if !seen {
				id = len(x.counts.Words)
			}
			page, err := x.page(id / pageWords)
			if err != nil {
				return nil, err
			}
			if block.Width == 0 {
				block.Width = page.Width
				block.Values = make([]float32, 0, page.Width*batch.Words())
			}
			row := page.Values[id%pageWords*page.Width:][:page.Width]
			block.Values = append(block.Values, row...)
			block.Known = append(block.Known, seen)
		}
	}
	return block, nil
}

func (x *statistics) page(n int) (page *core.Block, err error) {
	if x.pages[n] == nil {
		tokens := make([]core.Token, pageWords) // those past the vocabulary are empty, which no word is
		for i, word := range x.counts.Words[n*pageWords : min((n+1)*pageWords, len(x.counts.Words))] {
			tokens[i].Text = word
		}
		if x.pages == nil {
			x.pages = map[int]*core.Block{}
		}
		x.pages[n], err = x.compute(&core.Batch{Sentences: []core.Sentence{{Tokens: tokens}}})
	}
	return x.pages[n], err
}

// Step and Restore change the weights, and so the rows.

func (x *statistics) Step(ctx context.Context, step core.Step) error {
	x.pages = nil
	return x.Extractor.Step(ctx, step)
}

func (x *statistics) Restore(ctx context.Context, dir string) error {
	x.pages = nil
	return x.Extractor.Restore(ctx, dir)
}
