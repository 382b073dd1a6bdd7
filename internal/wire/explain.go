package wire

import (
	"context"
	"encoding/json"
	"fmt"

	"google.golang.org/grpc"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// These are both sides of the calls that explain and update a model.

var (
	_ core.Explainer = (*Process)(nil)
	_ core.Witness   = (*Process)(nil)
	_ core.Updater   = (*Process)(nil)
)

func sendJSON(value any, err error) (*pb.Json, error) {
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(value)
	return &pb.Json{Data: data}, err
}

func (p *Process) receiveJSON(ctx context.Context, out *pb.Json, err error, value any) error {
	if err != nil {
		return p.explain(ctx, err)
	}
	if err := json.Unmarshal(out.Data, value); err != nil {
		return fmt.Errorf("its answer: %w", err)
	}
	return nil
}

// Explain implements [core.Explainer].
func (p *Process) Explain(
	ctx context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) ([]core.Explanation, error) {
	var explanations []core.Explanation
	in := p.region.sendFeatures(batch, blocks)
	in.Words = numbers[int32](words)
	out, err := p.rpc.Explain(ctx, in)
	err = p.receiveJSON(ctx, out, err, &explanations)
	return explanations, err
}

func (s *server) Explain(ctx context.Context, in *pb.Features) (*pb.Json, error) {
	var explanations []core.Explanation
	err := as(s, func(c core.Explainer) (err error) {
		batch := s.region.receiveBatch(in.Batch)
		explanations, err = c.Explain(ctx, batch, s.region.receiveBlocks(in.Blocks), numbers[int](in.Words))
		return err
	})
	return sendJSON(explanations, err)
}

// Testify implements [core.Witness].
func (p *Process) Testify(ctx context.Context, words []string, columns []int32) (core.Testimony, error) {
	var testimony core.Testimony
	out, err := p.rpc.Testify(ctx, &pb.Question{Words: words, Columns: columns})
	err = p.receiveJSON(ctx, out, err, &testimony)
	return testimony, err
}

func (s *server) Testify(ctx context.Context, in *pb.Question) (*pb.Json, error) {
	var testimony core.Testimony
	err := as(s, func(c core.Witness) (err error) {
		testimony, err = c.Testify(ctx, in.Words, in.Columns)
		return err
	})
	return sendJSON(testimony, err)
}

// Update implements [core.Updater].
func (p *Process) Update(ctx context.Context, sentences []core.Sentence) error {
	stream, err := p.rpc.Update(ctx, p.region.sendBatch(&core.Batch{Sentences: sentences}))
	return p.listen(ctx, stream, err)
}

func (s *server) Update(in *pb.Batch, stream grpc.ServerStreamingServer[pb.Notice]) error {
	return as(s, func(c core.Updater) error { return c.Update(relaying(stream), s.region.receiveBatch(in).Sentences) })
}
