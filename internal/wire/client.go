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
		Setting: sendSetting(setting), Sentences: each(set.Sentences, sendSentence), Unlabelled: each(set.Unlabelled, sendSentence),
		Inputs: each(set.Inputs, sendInput),
		Blocks: p.region.sendBlocks(set.Blocks),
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
	out, err := p.rpc.Annotate(ctx, sendBatch(batch))
	return receiveLayers(out.GetLayers()), p.explain(ctx, err)
}

// Extract implements [core.Extractor]. Pass the block's Values to [Release] when done.
func (p *Process) Extract(ctx context.Context, batch *core.Batch) (*core.Block, error) {
	in, offered := sendBatch(batch), p.offer(1)
	in.Slot = offered[0]
	out, err := p.rpc.Extract(ctx, in)
	values := p.accept(offered, []*pb.Tensor{out.GetValues()}, err)
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	block := p.region.receiveBlock(out)
	block.Values = values[0]
	return block, nil
}

// Label implements [core.Discriminator].
func (p *Process) Label(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	out, err := p.rpc.Label(ctx, &pb.Features{Batch: sendBatch(batch), Blocks: p.region.sendBlocks(blocks)})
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

// Loss implements [core.LearningDiscriminator]. Pass each gradient to [Release] when done.
func (p *Process) Loss(ctx context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	offered := p.offer(len(blocks))
	out, err := p.rpc.Loss(ctx, &pb.Features{Batch: sendBatch(batch), Blocks: p.region.sendBlocks(blocks), Slots: offered})
	gradients := p.accept(offered, out.GetGradients(), err)
	return core.Report{Loss: out.GetLoss(), SquaredNorm: out.GetSquaredNorm()}, gradients, p.explain(ctx, err)
}

// Backward implements [core.LearningExtractor].
func (p *Process) Backward(ctx context.Context, gradient []float32) (core.Report, error) {
	out, err := p.rpc.Backward(ctx, p.region.send(gradient, 0))
	return core.Report{Loss: out.GetLoss(), SquaredNorm: out.GetSquaredNorm()}, p.explain(ctx, err)
}

// Step implements [core.Learner].
func (p *Process) Step(ctx context.Context, step core.Step) error {
	_, err := p.rpc.Step(ctx, &pb.Descent{Rate: step.Rate, WeightDecay: step.WeightDecay, Scale: step.Scale, Plain: step.Plain})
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
