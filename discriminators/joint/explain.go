package joint

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Explain gives, for each piece that counts, the logit of the word's label less its
// rival's. The head is linear after the normalisation, so that splits exactly by block.
func (d *joint) Explain(
	_ context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) (explanations []core.Explanation, err error) {
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		pieces := learn.PiecesOf(blocks, d.Device)
		split := d.scorer.Split(pieces, blocks, rows)
		probabilities := torch.Call("exp", d.overPieces(pieces, split.Scores))
		labels := probabilities.Shape()[1]
		all := probabilities.Floats()
		for _, word := range words {
			leading := make([]core.Prediction, labels)
			for label, p := range all[word*labels : (word+1)*labels] {
				leading[label] = core.Prediction{Label: core.Label(label), Score: min(1, p)}
			}
			e := core.Explanation{Leading: core.Rank(leading)}
			e.Margins = split.Margins(word, e.Leading[0].Label, e.Leading[1].Label)
			if d.Pieces == "first" {
				e.Margins = e.Margins[:1]
			}
			explanations = append(explanations, e)
		}
	})
	return explanations, err
}
