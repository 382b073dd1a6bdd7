package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"

	"google.golang.org/grpc"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// A server turns the host's calls into calls of one component.
type server struct {
	pb.UnimplementedPluginServer
	plugin core.Plugin
	region region

	busy      sync.Mutex // a call that the host gave up on may still be running
	component core.Component
}

// as runs call on the component, which must be an I.
func as[I any](s *server, call func(I) error) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	c, ok := s.component.(I)
	if !ok {
		return fmt.Errorf("its component is not a %s", reflect.TypeFor[I]())
	}
	return call(c)
}

// relaying returns a context whose notices go to the host.
func relaying(stream grpc.ServerStreamingServer[pb.Notice]) context.Context {
	var sending sync.Mutex
	send := func(notice string) {
		sending.Lock()
		defer sending.Unlock()
		_ = stream.Send(&pb.Notice{Text: notice}) // a broken stream also cancels the context
	}
	return core.WithPulse(core.WithListener(stream.Context(), send), func() { send("") })
}

func (s *server) Describe(context.Context, *pb.Empty) (*pb.Json, error) {
	return sendJSON(s.plugin.Describe(), nil)
}

func (s *server) Configure(_ context.Context, in *pb.Json) (*pb.Configured, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if old, ok := s.component.(io.Closer); ok { // as from the last host that was attached
		s.component = nil
		if old.Close() != nil {
			return nil, errors.New("its last component did not close; start it again")
		}
	}
	var options map[string]any
	err := json.Unmarshal(in.Data, &options)
	if err == nil {
		s.component, err = s.plugin.New(options)
	}
	return &pb.Configured{SharesMemory: s.region != nil}, err
}

func (s *server) Prepare(_ *pb.Empty, stream grpc.ServerStreamingServer[pb.Notice]) error {
	return as(s, func(c core.Preparer) error { return c.Prepare(relaying(stream)) })
}

func (s *server) Fit(in *pb.FitRequest, stream grpc.ServerStreamingServer[pb.Notice]) error {
	set := &core.TrainingSet{
		Sentences:  each(in.Sentences, receiveSentence),
		Unlabelled: each(in.Unlabelled, receiveSentence),
		Inputs:     each(in.Inputs, receiveInput),
		Blocks:     s.region.receiveBlocks(in.Blocks),
	}
	return as(s, func(c core.Fitter) error { return c.Fit(relaying(stream), receiveSetting(in.Setting), set) })
}

func (s *server) Load(in *pb.LoadRequest, stream grpc.ServerStreamingServer[pb.Notice]) error {
	return as(s, func(c core.Fitter) error { return c.Load(relaying(stream), receiveSetting(in.Setting), in.Path) })
}

func (s *server) Save(ctx context.Context, in *pb.Folder) (*pb.Empty, error) {
	return &pb.Empty{}, as(s, func(c core.Fitter) error { return c.Save(ctx, in.Path) })
}

func (s *server) Annotate(ctx context.Context, in *pb.Batch) (*pb.Layers, error) {
	var layers core.Layers
	err := as(s, func(c core.Annotator) (err error) {
		layers, err = c.Annotate(ctx, s.region.receiveBatch(in))
		return err
	})
	return &pb.Layers{Layers: sendLayers(layers)}, err
}

func (s *server) Extract(ctx context.Context, in *pb.Batch) (*pb.Block, error) {
	var block *core.Block
	err := as(s, func(c core.Extractor) (err error) {
		block, err = c.Extract(ctx, s.region.receiveBatch(in))
		return err
	})
	return s.region.sendBlock(block, in.Slot), err
}

func (s *server) Label(ctx context.Context, in *pb.Features) (*pb.Predictions, error) {
	out := &pb.Predictions{}
	err := as(s, func(c core.Discriminator) error {
		predictions, err := c.Label(ctx, s.region.receiveBatch(in.Batch), s.region.receiveBlocks(in.Blocks))
		for _, p := range predictions {
			out.Labels, out.Scores = append(out.Labels, int32(p.Label)), append(out.Scores, p.Score)
		}
		return err
	})
	return out, err
}

func (s *server) FindSpans(ctx context.Context, in *pb.Features) (*pb.FoundSpans, error) {
	out := &pb.FoundSpans{}
	err := as(s, func(c core.SpanFinder) error {
		found, err := c.FindSpans(ctx, s.region.receiveBatch(in.Batch), s.region.receiveBlocks(in.Blocks))
		for _, spans := range found {
			out.Sentences = append(out.Sentences, &pb.FoundSpans_InSentence{Spans: each(spans, sendSpan)})
		}
		return err
	})
	return out, err
}

func (s *server) Loss(ctx context.Context, in *pb.Features) (*pb.Report, error) {
	out := &pb.Report{}
	err := as(s, func(c core.LearningDiscriminator) error {
		report, gradients, err := c.Loss(ctx, s.region.receiveBatch(in.Batch), s.region.receiveBlocks(in.Blocks))
		out.Loss, out.SquaredNorm = report.Loss, report.SquaredNorm
		slots := append(in.Slots, make([]int32, len(gradients))...)
		for i, g := range gradients {
			out.Gradients = append(out.Gradients, s.region.send(g, slots[i]))
		}
		return err
	})
	return out, err
}

func (s *server) Backward(ctx context.Context, in *pb.Tensor) (*pb.Report, error) {
	var report core.Report
	err := as(s, func(c core.LearningExtractor) (err error) {
		report, err = c.Backward(ctx, s.region.receive(in))
		return err
	})
	gradients := each(report.InputGradients, func(g []float32) *pb.Tensor { return &pb.Tensor{Values: ToBytes(g)} })
	return &pb.Report{Loss: report.Loss, SquaredNorm: report.SquaredNorm, Gradients: gradients}, err
}

func (s *server) Step(ctx context.Context, in *pb.Descent) (*pb.Empty, error) {
	step := core.Step{Rate: in.Rate, OwnRate: in.OwnRate, WeightDecay: in.WeightDecay, Scale: in.Scale, Plain: in.Plain}
	return &pb.Empty{}, as(s, func(c core.Learner) error { return c.Step(ctx, step) })
}

func (s *server) Checkpoint(ctx context.Context, in *pb.Folder) (*pb.Empty, error) {
	return &pb.Empty{}, as(s, func(c core.Learner) error { return c.Checkpoint(ctx, in.Path) })
}

func (s *server) Restore(ctx context.Context, in *pb.Folder) (*pb.Empty, error) {
	return &pb.Empty{}, as(s, func(c core.Learner) error { return c.Restore(ctx, in.Path) })
}
