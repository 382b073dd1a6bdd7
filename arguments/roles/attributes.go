package roles

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// An attribute is a classifier of events. Its first column is for no value, and then it has one for each value.
type attribute struct {
	name   string
	values []string
}

// attributes have their columns side by side.
type attributes []attribute

func attributesOf(schema core.Schema) (all attributes) {
	for _, name := range schema.AttributeNames() {
		all = append(all, attribute{name, schema.Attributes[name]})
	}
	return all
}

func (all attributes) columns() (n int) {
	for _, a := range all {
		n += 1 + len(a.values)
	}
	return n
}

// split returns each attribute's scores.
func (all attributes) split(scores torch.Tensor) []torch.Tensor {
	if len(all) == 0 {
		return nil
	}
	var widths []int
	for _, a := range all {
		widths = append(widths, 1+len(a.values))
	}
	return scores.Split(1, widths...)
}

// loss returns the sum of the cross-entropies.
func (all attributes) loss(scores torch.Tensor, sites []site) torch.Tensor {
	loss := torch.Zeros().To(scores.Device())
	for i, own := range all.split(scores) {
		gold := make([]int, len(sites))
		for k, s := range sites {
			gold[k] = 1 + slices.Index(all[i].values, s.Attributes[all[i].name])
		}
		columns := torch.FromInts(gold).Reshape(-1, 1).To(scores.Device())
		loss = loss.Sub(torch.Call("gather", own.LogSoftmax(), 1, columns).Sum())
	}
	return loss
}

// decide gives each site an attribute's likeliest value, if that is above the threshold or likelier than none.
func (all attributes) decide(scores torch.Tensor, sites []site, threshold float64) {
	for i, own := range all.split(scores) {
		probabilities := own.Softmax().Floats()
		width := 1 + len(all[i].values)
		for k, s := range sites {
			none, ofValues := probabilities[k*width], probabilities[k*width+1:(k+1)*width]
			best := slices.Max(ofValues)
			if float64(best) > threshold || best > none {
				s.Attributes.Set(all[i].name, all[i].values[slices.Index(ofValues, best)])
			}
		}
	}
}
