// Package wire carries core's interfaces between the host and a plugin process, over
// go-plugin and gRPC. It is the only package that knows of either.
package wire

//go:generate go run ./generate

import (
	"unsafe"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// ToBytes and fromBytes reinterpret memory, which is right on the little-endian
// processors that libtorch runs on.
func ToBytes[T float32 | int32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func fromBytes[T float32 | int32](data []byte) []T {
	if len(data) < 4 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}

func each[A, B any](from []A, convert func(A) B) []B {
	if len(from) == 0 {
		return nil
	}
	to := make([]B, len(from))
	for i, a := range from {
		to[i] = convert(a)
	}
	return to
}

func numbers[B, A ~int | ~int32 | ~int64](from []A) []B {
	return each(from, func(a A) B { return B(a) })
}

func sendLayers(layers core.Layers) (out map[string]*pb.Layer) {
	for name, values := range layers {
		if out == nil {
			out = map[string]*pb.Layer{}
		}
		out[name] = &pb.Layer{Values: values}
	}
	return out
}

func receiveLayers(layers map[string]*pb.Layer) (out core.Layers) {
	for name, layer := range layers {
		if out == nil {
			out = core.Layers{}
		}
		out[name] = layer.GetValues()
	}
	return out
}

func sendSentence(s core.Sentence) *pb.Sentence {
	out := &pb.Sentence{
		Document: int64(s.Document), Labels: numbers[int32](s.Labels), Layers: sendLayers(s.Layers),
		Words: make([]string, len(s.Tokens)), Offsets: make([]int64, 2*len(s.Tokens)),
	}
	for i, t := range s.Tokens {
		out.Words[i], out.Offsets[2*i], out.Offsets[2*i+1] = t.Text, int64(t.Start), int64(t.End)
	}
	return out
}

func receiveSentence(s *pb.Sentence) core.Sentence {
	tokens := make([]core.Token, len(s.Words))
	for i, word := range s.Words {
		tokens[i] = core.Token{Text: word, Span: core.Span{Start: int(s.Offsets[2*i]), End: int(s.Offsets[2*i+1])}}
	}
	return core.Sentence{Document: int(s.Document), Tokens: tokens, Labels: numbers[core.Label](s.Labels), Layers: receiveLayers(s.Layers)}
}

func sendBatch(b *core.Batch) *pb.Batch {
	return &pb.Batch{Sentences: each(b.Sentences, sendSentence), Training: b.Training, Seed: b.Seed, Share: b.Share}
}

func receiveBatch(b *pb.Batch) *core.Batch {
	return &core.Batch{Sentences: each(b.GetSentences(), receiveSentence), Training: b.GetTraining(), Seed: b.GetSeed(), Share: b.GetShare()}
}

func (r region) sendBlock(b *core.Block, offered int32) *pb.Block {
	if b == nil {
		return &pb.Block{}
	}
	return &pb.Block{
		Width: int64(b.Width), Values: r.send(b.Values, offered), Pieces: b.Pieces, Known: b.Known, Prior: b.Prior,
		Ends: ToBytes(b.Ends), Columns: ToBytes(b.Columns),
	}
}

func (r region) sendBlocks(blocks []*core.Block) []*pb.Block {
	return each(blocks, func(b *core.Block) *pb.Block { return r.sendBlock(b, 0) })
}

func (r region) receiveBlock(b *pb.Block) *core.Block {
	return &core.Block{
		Width: int(b.GetWidth()), Values: r.receive(b.GetValues()), Pieces: b.GetPieces(), Known: b.GetKnown(), Prior: b.GetPrior(),
		Ends: fromBytes[int32](b.GetEnds()), Columns: fromBytes[int32](b.GetColumns()),
	}
}

func sendInput(in core.Input) *pb.Input {
	return &pb.Input{Form: string(in.Form), Width: int64(in.Width), Prior: in.Prior}
}

func receiveInput(in *pb.Input) core.Input {
	return core.Input{Form: core.Features(in.Form), Width: int(in.Width), Prior: in.Prior}
}

func sendSetting(s core.Setting) *pb.Setting {
	return &pb.Setting{Types: s.Types, Seed: s.Seed, Device: s.Device}
}

func receiveSetting(s *pb.Setting) core.Setting {
	return core.Setting{Types: s.GetTypes(), Seed: s.GetSeed(), Device: s.GetDevice()}
}
