// Package wire carries core's interfaces between the host and a plugin process, over
// go-plugin and gRPC. It is the only package that knows of either.
package wire

//go:generate go run ./generate

import (
	"cmp"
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

func sendTokens(tokens []core.Token) *pb.Sentence {
	if len(tokens) == 0 {
		return nil
	}
	out := &pb.Sentence{Words: make([]string, len(tokens)), Offsets: make([]int64, 2*len(tokens))}
	for i, t := range tokens {
		out.Words[i] = t.Text
		out.Offsets[2*i] = int64(t.Start)
		out.Offsets[2*i+1] = int64(t.End)
	}
	return out
}

func receiveTokens(s *pb.Sentence) []core.Token {
	if s == nil {
		return nil
	}
	tokens := make([]core.Token, len(s.Words))
	for i, word := range s.Words {
		tokens[i] = core.Token{Text: word, Span: core.Span{Start: int(s.Offsets[2*i]), End: int(s.Offsets[2*i+1])}}
	}
	return tokens
}

func sendSpan(s core.TokenSpan) *pb.TokenSpan {
	return &pb.TokenSpan{Start: int32(s.Start), End: int32(s.End), Type: int32(s.Type), Score: s.Score}
}

func receiveSpan(s *pb.TokenSpan) core.TokenSpan {
	return core.TokenSpan{Start: int(s.GetStart()), End: int(s.GetEnd()), Type: int(s.GetType()), Score: s.GetScore()}
}

func sendSentence(s core.Sentence) *pb.Sentence {
	out := cmp.Or(sendTokens(s.Tokens), &pb.Sentence{})
	out.Document = int64(s.Document)
	out.Position = int64(s.Position)
	out.Before = sendTokens(s.Before)
	out.After = sendTokens(s.After)
	out.Layers = sendLayers(s.Layers)
	out.Targets = each(s.Targets, sendSpan)
	out.Events = each(s.Events, sendEvent)
	out.Labels = numbers[int32](s.Labels)
	out.Ignored = s.Ignored
	out.Soft = ToBytes(s.Soft)
	out.Occurrences = int64(s.Occurrences)
	return out
}

func receiveSentence(s *pb.Sentence) core.Sentence {
	return core.Sentence{
		Document:    int(s.Document),
		Position:    int(s.Position),
		Tokens:      receiveTokens(s),
		Before:      receiveTokens(s.Before),
		After:       receiveTokens(s.After),
		Layers:      receiveLayers(s.Layers),
		Targets:     each(s.Targets, receiveSpan),
		Events:      each(s.Events, receiveEvent),
		Labels:      numbers[core.Label](s.Labels),
		Ignored:     s.Ignored,
		Soft:        fromBytes[float32](s.Soft),
		Occurrences: int(s.Occurrences),
	}
}

func (r region) sendBatch(b *core.Batch) *pb.Batch {
	return &pb.Batch{
		Sentences: each(b.Sentences, sendSentence),
		Inputs:    r.sendBlocks(b.Inputs),
		Training:  b.Training,
		Seed:      b.Seed,
		Share:     b.Share,
	}
}

func (r region) receiveBatch(b *pb.Batch) *core.Batch {
	return &core.Batch{
		Sentences: each(b.GetSentences(), receiveSentence),
		Inputs:    r.receiveBlocks(b.GetInputs()),
		Training:  b.GetTraining(),
		Seed:      b.GetSeed(),
		Share:     b.GetShare(),
	}
}

// sendFeatures makes the request of a call to a discriminator.
func (r region) sendFeatures(batch *core.Batch, blocks []*core.Block) *pb.Features {
	return &pb.Features{Batch: r.sendBatch(batch), Blocks: r.sendBlocks(blocks)}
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
		Width:   int(b.GetWidth()),
		Values:  r.receive(b.GetValues()),
		Ends:    fromBytes[int32](b.GetEnds()),
		Columns: fromBytes[int32](b.GetColumns()),
		Pieces:  b.GetPieces(),
		Known:   b.GetKnown(),
		Prior:   b.GetPrior(),
	}
}

func (r region) receiveBlocks(blocks []*pb.Block) []*core.Block { return each(blocks, r.receiveBlock) }

func sendInput(in core.Input) *pb.Input {
	if in.Form == core.Prior {
		return &pb.Input{Form: string(core.Dense), Width: int64(in.Width), Prior: true}
	}
	return &pb.Input{Form: string(in.Form), Width: int64(in.Width)}
}

func receiveInput(in *pb.Input) core.Input {
	if in.Prior {
		return core.Input{Form: core.Prior, Width: int(in.Width)}
	}
	return core.Input{Form: core.Features(in.Form), Width: int(in.Width)}
}

func sendSetting(s core.Setting) *pb.Setting {
	return &pb.Setting{
		Types: s.Types, Seed: s.Seed, Device: s.Device,
		Roles: sendLayers(s.Schema.Roles), Attributes: sendLayers(s.Schema.Attributes),
	}
}

func receiveSetting(s *pb.Setting) core.Setting {
	schema := core.Schema{Roles: receiveLayers(s.GetRoles()), Attributes: receiveLayers(s.GetAttributes())}
	return core.Setting{Types: s.GetTypes(), Schema: schema, Seed: s.GetSeed(), Device: s.GetDevice()}
}
