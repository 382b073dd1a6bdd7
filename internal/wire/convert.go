// Package wire carries core's interfaces between the host and a plugin process, over
// go-plugin and gRPC. It is the only package that knows of either.
package wire

//go:generate go run ./generate

import (
	"unsafe"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// floatBytes and bytesFloats reinterpret memory, which is right on the little-endian
// processors that libtorch runs on.
func floatBytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func bytesFloats(data []byte) []float32 {
	if len(data) < 4 {
		return nil
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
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

func sendSentence(s core.Sentence) *pb.Sentence {
	out := &pb.Sentence{Document: int64(s.Document), Labels: numbers[int32](s.Labels)}
	for _, t := range s.Tokens {
		out.Words = append(out.Words, t.Text)
		out.Offsets = append(out.Offsets, int64(t.Start), int64(t.End))
	}
	return out
}

func receiveSentence(s *pb.Sentence) core.Sentence {
	tokens := make([]core.Token, len(s.Words))
	for i, word := range s.Words {
		tokens[i] = core.Token{Text: word, Span: core.Span{Start: int(s.Offsets[2*i]), End: int(s.Offsets[2*i+1])}}
	}
	return core.Sentence{Document: int(s.Document), Tokens: tokens, Labels: numbers[core.Label](s.Labels)}
}

func sendBatch(b *core.Batch) *pb.Batch {
	return &pb.Batch{Sentences: each(b.Sentences, sendSentence), Training: b.Training, Seed: b.Seed}
}

func receiveBatch(b *pb.Batch) *core.Batch {
	return &core.Batch{Sentences: each(b.GetSentences(), receiveSentence), Training: b.GetTraining(), Seed: b.GetSeed()}
}

func sendBlock(b *core.Block) *pb.Block {
	if b == nil {
		return &pb.Block{}
	}
	return &pb.Block{Width: int64(b.Width), Values: floatBytes(b.Values), Pieces: b.Pieces, Known: b.Known}
}

func receiveBlock(b *pb.Block) *core.Block {
	return &core.Block{Width: int(b.GetWidth()), Values: bytesFloats(b.GetValues()), Pieces: b.GetPieces(), Known: b.GetKnown()}
}

func sendSetting(s core.Setting) *pb.Setting {
	return &pb.Setting{Types: s.Types, Seed: s.Seed, Device: s.Device}
}

func receiveSetting(s *pb.Setting) core.Setting {
	return core.Setting{Types: s.GetTypes(), Seed: s.GetSeed(), Device: s.GetDevice()}
}
