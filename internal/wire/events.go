package wire

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// FindArguments implements [core.ArgumentFinder].
func (p *Process) FindArguments(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([][]core.Event, error) {
	out, err := p.rpc.FindArguments(ctx, p.region.sendFeatures(batch, blocks))
	events := each(out.GetSentences(), func(s *pb.FoundEvents_InSentence) []core.Event {
		return each(s.GetEvents(), receiveEvent)
	})
	return events, p.explain(ctx, err)
}

func (s *server) FindArguments(ctx context.Context, in *pb.Features) (*pb.FoundEvents, error) {
	out := &pb.FoundEvents{}
	err := as(s, func(c core.ArgumentFinder) error {
		found, err := c.FindArguments(ctx, s.region.receiveBatch(in.Batch), s.region.receiveBlocks(in.Blocks))
		for _, events := range found {
			out.Sentences = append(out.Sentences, &pb.FoundEvents_InSentence{Events: each(events, sendEvent)})
		}
		return err
	})
	return out, err
}

func sendEvent(e core.Event) *pb.Event {
	arguments := each(e.Arguments, func(a core.TokenArgument) *pb.TokenArgument {
		return &pb.TokenArgument{Start: int32(a.Start), End: int32(a.End), Role: a.Role, Score: a.Score}
	})
	return &pb.Event{Trigger: sendSpan(e.Trigger), Arguments: arguments, Attributes: e.Attributes}
}

func receiveEvent(e *pb.Event) core.Event {
	arguments := each(e.GetArguments(), func(a *pb.TokenArgument) core.TokenArgument {
		return core.TokenArgument{Start: int(a.Start), End: int(a.End), Role: a.Role, Score: a.Score}
	})
	return core.Event{Trigger: receiveSpan(e.GetTrigger()), Arguments: arguments, Attributes: e.GetAttributes()}
}
