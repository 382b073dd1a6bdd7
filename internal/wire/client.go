package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

var (
	_ core.Annotator             = (*Process)(nil)
	_ core.Discriminator         = (*Process)(nil)
	_ core.SpanFinder            = (*Process)(nil)
	_ core.ArgumentFinder        = (*Process)(nil)
	_ core.Preparer              = (*Process)(nil)
	_ core.LearningExtractor     = (*Process)(nil)
	_ core.LearningDiscriminator = (*Process)(nil)
)

// Describe asks the plugin for its description.
func (p *Process) Describe(ctx context.Context) (d core.Description, err error) {
	out, err := p.rpc.Describe(ctx, &pb.Empty{})
	if err := p.receiveJSON(ctx, out, err, &d); err != nil {
		return d, err
	}
	for i, o := range d.Options { // JSON has one type of number
		if d.Options[i].Default, err = o.Check(o.Default); err != nil {
			return d, fmt.Errorf("the default of its option %s: %w", o.Name, err)
		}
	}
	return d, nil
}

// Configure makes the process's component.
func (p *Process) Configure(ctx context.Context, options map[string]any) error {
	data, err := json.Marshal(options)
	if err != nil {
		return err
	}
	out, err := p.rpc.Configure(ctx, &pb.Json{Data: data})
	if out.GetSharesMemory() {
		p.region = shared().region
	}
	return p.explain(ctx, err)
}

// listen passes on a call's notices until the call ends.
func (p *Process) listen(ctx context.Context, stream grpc.ServerStreamingClient[pb.Notice], err error) error {
	defer p.watch(false)()
	for err == nil {
		var notice *pb.Notice
		if notice, err = stream.Recv(); notice.GetText() != "" {
			core.Say(ctx, "%s", notice.Text)
		}
		p.signs.Add(1)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return p.explain(ctx, err)
}

// Prepare implements [core.Preparer].
func (p *Process) Prepare(ctx context.Context) error {
	stream, err := p.rpc.Prepare(ctx, &pb.Empty{})
	return p.listen(ctx, stream, err)
}

// Fit implements [core.Fitter].
func (p *Process) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	stream, err := p.rpc.Fit(ctx, &pb.FitRequest{
		Setting:    sendSetting(setting),
		Sentences:  each(set.Sentences, sendSentence),
		Unlabelled: each(set.Unlabelled, sendSentence),
		Inputs:     each(set.Inputs, sendInput),
		Blocks:     p.region.sendBlocks(set.Blocks),
	})
	return p.listen(ctx, stream, err)
}

// Load implements [core.Fitter].
func (p *Process) Load(ctx context.Context, setting core.Setting, dir string) error {
	stream, err := p.rpc.Load(ctx, &pb.LoadRequest{Setting: sendSetting(setting), Path: dir})
	return p.listen(ctx, stream, err)
}

// Save implements [core.Fitter].
func (p *Process) Save(ctx context.Context, dir string) error {
	_, err := p.rpc.Save(ctx, &pb.Folder{Path: dir})
	return p.explain(ctx, err)
}

// Annotate implements [core.Annotator].
func (p *Process) Annotate(ctx context.Context, batch *core.Batch) (core.Layers, error) {
	out, err := p.rpc.Annotate(ctx, p.region.sendBatch(batch))
	return receiveLayers(out.GetLayers()), p.explain(ctx, err)
}

// Extract implements [core.Extractor]. Under a [Lease], the block is good until that ends.
func (p *Process) Extract(ctx context.Context, batch *core.Batch) (*core.Block, error) {
	in := p.region.sendBatch(batch)
	offered := p.offer(ctx, 1)
	in.Slot = offered[0]
	out, err := p.rpc.Extract(ctx, in)
	values := p.accept(ctx, offered, []*pb.Tensor{out.GetValues()}, err)
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	block := p.region.receiveBlock(out)
	block.Values = values[0]
	return block, nil
}

// Label implements [core.Discriminator].
func (p *Process) Label(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	out, err := p.rpc.Label(ctx, p.region.sendFeatures(batch, blocks))
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	if len(out.Labels) != len(out.Scores) {
		return nil, fmt.Errorf("it gave %d labels and %d scores", len(out.Labels), len(out.Scores))
	}
	predictions := make([]core.Prediction, len(out.Labels))
	for i, label := range out.Labels {
		predictions[i] = core.Prediction{Label: core.Label(label), Score: out.Scores[i]}
	}
	return predictions, nil
}

// FindSpans implements [core.SpanFinder].
func (p *Process) FindSpans(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([][]core.TokenSpan, error) {
	out, err := p.rpc.FindSpans(ctx, p.region.sendFeatures(batch, blocks))
	spans := each(out.GetSentences(), func(s *pb.FoundSpans_InSentence) []core.TokenSpan {
		return each(s.GetSpans(), receiveSpan)
	})
	return spans, p.explain(ctx, err)
}

// Loss implements [core.LearningDiscriminator]. Under a [Lease], the gradients are good until that ends.
func (p *Process) Loss(ctx context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	in := p.region.sendFeatures(batch, blocks)
	in.Slots = p.offer(ctx, len(blocks))
	out, err := p.rpc.Loss(ctx, in)
	gradients := p.accept(ctx, in.Slots, out.GetGradients(), err)
	return core.Report{Loss: out.GetLoss(), SquaredNorm: out.GetSquaredNorm()}, gradients, p.explain(ctx, err)
}

// Backward implements [core.LearningExtractor].
func (p *Process) Backward(ctx context.Context, gradient []float32) (core.Report, error) {
	out, err := p.rpc.Backward(ctx, p.region.send(gradient, 0))
	report := core.Report{
		Loss:           out.GetLoss(),
		SquaredNorm:    out.GetSquaredNorm(),
		InputGradients: p.accept(ctx, nil, out.GetGradients(), err),
	}
	return report, p.explain(ctx, err)
}

// Step implements [core.Learner].
func (p *Process) Step(ctx context.Context, step core.Step) error {
	_, err := p.rpc.Step(ctx, &pb.Descent{
		Rate:        step.Rate,
		OwnRate:     step.OwnRate,
		WeightDecay: step.WeightDecay,
		Scale:       step.Scale,
		Plain:       step.Plain,
	})
	return p.explain(ctx, err)
}

// Checkpoint implements [core.Learner].
func (p *Process) Checkpoint(ctx context.Context, dir string) error {
	_, err := p.rpc.Checkpoint(ctx, &pb.Folder{Path: dir})
	return p.explain(ctx, err)
}

// Restore implements [core.Learner].
func (p *Process) Restore(ctx context.Context, dir string) error {
	_, err := p.rpc.Restore(ctx, &pb.Folder{Path: dir})
	return p.explain(ctx, err)
}
