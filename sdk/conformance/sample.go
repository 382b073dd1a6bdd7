package conformance

import (
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

var types = core.Types{"Attack", "Die"}

// The sentences differ in length, so that padding shows. A word's label follows its slash.
var (
	trainingLines = []string{
		"Rebels attacked/1 the town , and two men died/3 .", "Police opened/1 fire/2 .", "The mayor died/3 in a café on Sunday .",
		"He was fired .", "Troops fired/1 on the town , killing/3 six .", "Two men passed/3 away/4", "Rebels attacked/1 again", "The fire was out by Sunday , police said .",
	}
	newLines = []string{"Troops attacked the town on Sunday , killing the mayor and two men .", "Zoë died 🔥", "Police fired on unrecognisable rebels ."}
)

// standIns are the values of the built-in layers.
var standIns = map[string]string{core.LayerTag: "NN", core.LayerHead: "0", core.LayerDependency: "dep", core.LayerTime: "O"}

func sentences(d core.Description, labelled bool, lines ...string) (all []core.Sentence) {
	layers := d.Needs
	for _, o := range d.Options {
		layers = append(layers[:len(layers):len(layers)], o.Needs...)
	}
	for i, line := range lines {
		s, at := core.Sentence{Document: i / 2, Layers: core.Layers{}}, 100*(i%2)
		for field := range strings.FieldsSeq(line) {
			word, label, _ := strings.Cut(field, "/")
			end := at + utf8.RuneCountInString(word)
			if s.Tokens, at = append(s.Tokens, core.Token{Text: word, Span: core.Span{Start: at, End: end}}), end+1; labelled {
				s.Labels = append(s.Labels, core.Label((label + "0")[0]-'0'))
			}
		}
		for _, name := range layers {
			s.Layers[name] = make([]string, len(s.Tokens))
			for w, token := range s.Tokens {
				if s.Layers[name][w] = standIns[name]; standIns[name] == "" {
					s.Layers[name][w] = strings.ToLower(token.Text)
				}
			}
		}
		all = append(all, s)
	}
	return all
}

const denseWidth, sparseWidth = 6, 40

// blocks returns features for a discriminator that depend on each word alone: a dense block
// with pieces, a dense one with unknown words, and a sparse one, as far as it takes them.
func blocks(forms []core.Features, batch *core.Batch) (all []*core.Block) {
	pieces, known, sparse := &core.Block{Width: denseWidth}, &core.Block{Width: denseWidth}, &core.Block{Width: sparseWidth, Ends: []int32{}}
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			hash := fnv.New64a()
			_, _ = hash.Write([]byte(token.Text)) // a hash never fails
			random := rand.New(rand.NewPCG(hash.Sum64(), 0))
			n, seen := 1+len(token.Text)/6, len(token.Text) != 3
			pieces.Pieces, pieces.Values = append(pieces.Pieces, int32(n)), append(pieces.Values, noise(random, n*denseWidth, 1)...)
			known.Known, known.Values = append(known.Known, seen), append(known.Values, noise(random, denseWidth, map[bool]float64{true: 1}[seen])...)
			sparse.Columns, sparse.Values = append(sparse.Columns, random.Int32N(sparseWidth/2), sparseWidth/2+random.Int32N(sparseWidth/2)), append(sparse.Values, 1, 0.5)
			sparse.Ends = append(sparse.Ends, int32(len(sparse.Values)))
		}
	}
	for _, form := range forms {
		all = append(all, map[core.Features][]*core.Block{core.Dense: {pieces, known}, core.Sparse: {sparse}}[form]...)
	}
	return all
}

func noise(random *rand.Rand, n int, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(deviation * random.NormFloat64())
	}
	return values
}
