// Package encoder runs pretrained transformer encoders, for tagging and for fine-tuning: BERT, RoBERTa,
// XLM-R, CamemBERT, DistilBERT, ELECTRA, ModernBERT and DeBERTa-v3. The plugin dmbert shows its use.
//
// Call everything here that touches tensors inside [torch.Do]. In shapes, N counts the wordpieces of
// all windows together, and H is the hidden size.
package encoder

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Options say how much of a checkpoint to load, and for what.
type Options struct {
	// Layers is how many are used, from the first.
	Layers int
	// Precision is that of the matrix products.
	Precision torch.Precision
	// Trainable keeps the weights in the form that learns. Otherwise the encoder can only tag.
	Trainable bool
	// NoSegment leaves out the segment embedding, in the families that have one.
	NoSegment bool
	// ExactEmbeddings keeps the table of wordpieces in float32 when the rest is saved in int8.
	ExactEmbeddings bool
}

// An Encoder is a loaded checkpoint. Its weights belong to the [learn.Weights] that it was loaded into.
type Encoder struct {
	checkpoint *pretrained.Checkpoint
	options    Options
	weights    *learn.Weights
	words      embeddings
	network    network

	linears []*linear
	stored  []stored
	// names lists all that was read from the checkpoint, and matrices those of them that int8 suits.
	names, matrices []string
}

// A network is all of a family's encoder after the table of wordpieces.
type network interface {
	// forward turns the wordpieces' embeddings into the last layer's output [N, H].
	forward(embedded torch.Tensor, p pass) torch.Tensor
}

// A pass is what the layers know of the batch.
type pass struct {
	windows   *torch.Sequences
	positions torch.Tensor // [N], within each window
	segments  torch.Tensor // [N], or the zero tensor if all are the first
	longest   int
	training  bool
	dropout   float64
}

// Check reports whether a checkpoint is a variant of its family that this package cannot run.
func Check(c pretrained.Config) error {
	switch c.Type {
	case pretrained.ModernBERT:
		return checkModernBERT(c)
	case pretrained.DeBERTa:
		return checkDeBERTa(c)
	}
	return nil
}

// Load adds a checkpoint's weights to w. Call it in the build function of [learn.Weights.Begin].
func Load(checkpoint *pretrained.Checkpoint, w *learn.Weights, options Options) *Encoder {
	config := checkpoint.Config
	torch.Fail(Check(config))
	e := &Encoder{checkpoint: checkpoint, options: options, weights: w}
	checkpoint.Weights(func(get pretrained.Getter) {
		l := loader{Encoder: e, config: config, get: get}
		l.wordEmbeddings()
		switch config.Type {
		case pretrained.ModernBERT:
			e.network = loadModernBERT(l)
		case pretrained.DeBERTa:
			e.network = loadDeBERTa(l)
		case pretrained.DistilBERT:
			e.network = loadBERT(l, distilBERTNames)
		default:
			e.network = loadBERT(l, bertNames)
		}
	})
	return e
}

// LearnPiecesOf has training change the embeddings of the wordpieces that occur in the sentences.
func (e *Encoder) LearnPiecesOf(sentences []core.Sentence) {
	tokenizer := e.checkpoint.Tokenizer
	used := []int{tokenizer.Start, tokenizer.End}
	for _, s := range sentences {
		for _, token := range s.Tokens {
			used = append(used, tokenizer.Pieces(token.Text)...)
		}
	}
	e.words.learnRows(e.weights, used)
}

// Encode returns the last layer's output for each wordpiece of the input's words, [pieces, H].
// Unless it is training, the dropout should be zero.
func (e *Encoder) Encode(in *Input, training bool, dropout float64) torch.Tensor {
	if training {
		e.Thaw()
	}
	device := e.weights.Device
	p := pass{
		windows:   torch.NewSequences(in.windowLengths, device),
		positions: torch.FromInts(in.positions).To(device),
		longest:   slices.Max(in.windowLengths),
		training:  training,
		dropout:   dropout,
	}
	if in.segments != nil {
		p.segments = torch.FromInts(in.segments).To(device)
	}
	embedded := torch.Scope(func() torch.Tensor { return e.words.lookup(in.ids) })
	return e.network.forward(embedded, p).Rows(torch.FromInts(in.rows).To(device))
}

// Save writes a checkpoint that this package, and Transformers, can start from. An encoder that is not
// trainable copies its own checkpoint, and if int8 is set stores the large matrices in that precision.
func (e *Encoder) Save(dir string, int8 bool) {
	weights := map[string]torch.Tensor{}
	if e.options.Trainable {
		weights = e.trainedWeights()
	} else {
		e.checkpoint.Weights(func(get pretrained.Getter) {
			for _, name := range e.names {
				weights[name] = get(name)
				if int8 && slices.Contains(e.matrices, name) {
					torch.Quantize(weights, name)
				}
			}
		})
	}
	e.checkpoint.Save(dir, e.options.Layers, weights)
}

// trainedWeights returns the weights by their names in a checkpoint.
func (e *Encoder) trainedWeights() map[string]torch.Tensor {
	weights := map[string]torch.Tensor{e.checkpoint.Config.WordEmbeddings(): e.words.whole()}
	for _, s := range e.stored {
		sizes := slices.Repeat([]int{s.value.Shape()[0] / len(s.names)}, len(s.names))
		for i, part := range s.value.Detach().Split(0, sizes...) {
			weights[s.names[i]] = part
		}
	}
	return weights
}
