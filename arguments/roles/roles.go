// Package roles finds the arguments and attributes of triggers in the features that found the triggers.
//
// It pairs each trigger with the words around it, passes each trigger's pairs through a narrow transformer, and
// marks the spans of each role with a CRF of its own. So the encoder runs once, however many triggers there are.
package roles

import (
	"cmp"
	"iter"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "roles".
var Plugin = learn.Arguments[roles]{
	Name: "roles", Version: "1",
	Doc: "finds each trigger's arguments and attributes, with no entities given and no further pass of the encoder",
}

type roles struct {
	Hidden    int     `toml:"hidden" default:"128" min:"4" max:"4096" help:"the width of a trigger's pairing with a word, rounded down to a multiple of 4"`
	Layers    int     `toml:"layers" default:"1" min:"0" max:"24" help:"the layers of convolution and attention over a trigger's pairings"`
	Dropout   float64 `toml:"dropout" default:"0.15" min:"0" max:"0.9" help:"dropout on the input of each layer"`
	Threshold float64 `toml:"threshold" default:"0.4" min:"0.05" max:"0.99" help:"the probability above which an argument or an attribute is given"`
	Exclusive bool    `toml:"exclusive" help:"of an event's arguments that overlap, give only the likeliest; for a corpus in which roles never nest"`
	Weight    float64 `toml:"weight" default:"0.5" min:"0" help:"multiplies its loss, which shares the encoder with that of the triggers"`

	state struct {
		// Reach is how many words on each side of a trigger are read.
		Reach int `json:"reach"`
	}
	names      []string // of all roles
	rolesOf    [][]int  // for each type from 1, indices into names
	attributes attributes
	network
}

// rate suits the network's weights, which start at random and get few steps.
const rate = 2e-3

func (r *roles) State() any { return &r.state }

// Study sets the reach to take in every training argument, and a little more.
func (r *roles) Study(_ core.Setting, set *core.TrainingSet) error {
	const least, margin = 24, 8
	farthest := least
	for _, s := range set.Sentences {
		for _, e := range s.Events {
			for _, a := range e.Arguments {
				farthest = max(farthest, e.Trigger.Start-a.Start, a.End-e.Trigger.End)
			}
		}
	}
	r.state.Reach = farthest + margin
	return nil
}

func (r *roles) Build(w *learn.Weights, shape learn.Shape) {
	w.Rate = rate
	w.Light = true
	r.names = shape.Schema.RoleNames()
	r.rolesOf = make([][]int, shape.Types+1)
	for i, eventType := range shape.TypeNames {
		for _, role := range shape.Schema.Roles[eventType] {
			index, _ := slices.BinarySearch(r.names, role)
			r.rolesOf[i+1] = append(r.rolesOf[i+1], index)
		}
	}
	r.attributes = attributesOf(shape.Schema)
	r.build(w, shape, r.Hidden/heads*heads, r.Layers, len(r.names), r.attributes.columns())
}

// A site is an event with the words that are read for it.
type site struct {
	*core.Event
	first      int // its sentence's first word, in the batch
	start, end int // the words, in the sentence
}

func (s site) words() int { return s.end - s.start }

func (r *roles) sitesOf(batch *core.Batch, events [][]core.Event) (sites []site) {
	first := 0
	for i, sentence := range batch.Sentences {
		for k, e := range events[i] {
			start := max(0, e.Trigger.Start-r.state.Reach)
			end := min(len(sentence.Tokens), e.Trigger.End+r.state.Reach)
			sites = append(sites, site{&events[i][k], first, start, end})
		}
		first += len(sentence.Tokens)
	}
	return sites
}

// A roleChain is the chain of one role at one site.
type roleChain struct {
	site site
	role string
	chain
}

// chains yields one for each site, and each role that its type had in training.
func (r *roles) chains(sites []site, scores []float32) iter.Seq[roleChain] {
	return func(yield func(roleChain) bool) {
		stride := len(r.names) * int(parts)
		row := 0
		for _, s := range sites {
			for _, role := range r.rolesOf[s.Trigger.Type] {
				c := chain{scores: scores, first: row*stride + role*int(parts), stride: stride, words: s.words()}
				if !yield(roleChain{s, r.names[role], c}) {
					return
				}
			}
			row += s.words()
		}
	}
}

// Loss is the negative log-likelihood of the arguments and attributes, divided by the number of words.
func (r *roles) Loss(batch *core.Batch, features torch.Tensor) torch.Tensor {
	var events [][]core.Event
	for _, s := range batch.Sentences {
		events = append(events, s.Events)
	}
	sites := r.sitesOf(batch, events)
	ofRoles, ofAttributes := r.scores(r.read(features, r.Dropout), sites, r.Dropout)

	gradient := make([]float32, ofRoles.Shape()[0]*ofRoles.Shape()[1])
	var loss float64
	for c := range r.chains(sites, ofRoles.Floats()) {
		loss += c.learn(c.gold(), gradient)
	}
	// The product has the chains' gradient, and the constant then gives it their loss.
	product := ofRoles.Mul(torch.FromFloats(gradient, ofRoles.Shape()...).To(features.Device())).Sum()
	total := torch.Call("add.Scalar", product.Sub(product.Detach()), loss)
	total = total.Add(r.attributes.loss(ofAttributes, sites))
	return total.Scale(r.Weight / float64(batch.Words()))
}

// gold returns the role's arguments among the site's words. Of those that overlap, it has the first and longest.
func (c roleChain) gold() (spans []span) {
	for _, a := range c.site.Arguments {
		if a.Role == c.role && c.site.start <= a.Start && a.End <= c.site.end {
			spans = append(spans, span{start: a.Start - c.site.start, end: a.End - c.site.start, probability: 1})
		}
	}
	return disjoint(spans)
}

func (r *roles) Find(batch *core.Batch, features torch.Tensor) [][]core.Event {
	events := learn.Triggers(batch)
	words := r.read(features, 0)
	for sites := range inGroups(r.sitesOf(batch, events)) {
		torch.Scope(func() torch.Tensor {
			ofRoles, ofAttributes := r.scores(words, sites, 0)
			for c := range r.chains(sites, ofRoles.Floats()) {
				for _, s := range c.likely(r.Threshold) {
					c.site.Arguments = append(c.site.Arguments, core.TokenArgument{
						Start: c.site.start + s.start, End: c.site.start + s.end,
						Role: c.role, Score: float32(s.probability),
					})
				}
			}
			for _, s := range sites {
				if r.Exclusive {
					s.Arguments = likeliest(s.Arguments)
				}
			}
			r.attributes.decide(ofAttributes, sites, r.Threshold)
			return torch.Tensor{}
		})
	}
	return events
}

// likeliest returns the arguments that overlap no likelier one that is kept.
func likeliest(arguments []core.TokenArgument) (kept []core.TokenArgument) {
	slices.SortStableFunc(arguments, func(a, b core.TokenArgument) int { return cmp.Compare(b.Score, a.Score) })
	for _, a := range arguments {
		if !slices.ContainsFunc(kept, func(k core.TokenArgument) bool { return k.Start < a.End && a.Start < k.End }) {
			kept = append(kept, a)
		}
	}
	return kept
}

// inGroups cuts sites into groups of a few thousand words, which bounds the memory however many triggers there are.
func inGroups(sites []site) iter.Seq[[]site] {
	const groupWords = 4096
	return func(yield func([]site) bool) {
		for len(sites) > 0 {
			n := 0
			for words := 0; n < len(sites) && words < groupWords; n++ {
				words += sites[n].words()
			}
			if !yield(sites[:n]) {
				return
			}
			sites = sites[n:]
		}
	}
}
