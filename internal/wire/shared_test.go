package wire

import (
	"errors"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

func TestTensorsCrossWithOrWithoutASlot(t *testing.T) {
	r := make(region, 2*slotFloats)
	for name, c := range map[string]struct {
		values        []float32
		offered, want int32
	}{
		"copied in":        {[]float32{1, 2}, 2, 2},
		"built in place":   {append(r.slot(1), 3, 4), 1, 1},
		"no slot offered":  {[]float32{1, 2}, 0, 0},
		"no such slot":     {[]float32{1, 2}, 3, 0},
		"too large":        {make([]float32, slotFloats+1), 1, 0},
		"empty":            {nil, 1, 0},
		"passed on as is":  {r.slot(1)[:2], 0, 1},
		"in a slot's tail": {r.slot(1)[1:2], 0, 0},
	} {
		want, sent := slices.Clone(c.values), r.send(c.values, c.offered)
		if sent.Slot != c.want || !slices.Equal(r.receive(sent), want) {
			t.Errorf("%s: it crossed in slot %d, or changed", name, sent.Slot)
		}
	}
}

func TestASlotIsLentAgainOnlyWhenNothingCanWriteToIt(t *testing.T) {
	p := &Process{region: make(region, 3*slotFloats)}
	if offered := p.offer(t.Context(), 1); offered[0] != 0 {
		t.Errorf("slot %d was lent without a lease", offered[0])
	}
	ctx, end := Lease(t.Context())
	answered := p.offer(ctx, 1)
	p.accept(ctx, answered, []*pb.Tensor{{Slot: answered[0], Length: 1}}, nil)
	failed := p.offer(ctx, 1)
	if failed[0] == answered[0] {
		t.Errorf("slot %d was lent twice", failed[0])
	}
	p.accept(ctx, slices.Clone(failed), nil, errors.New("cancelled"))
	end()
	if next := p.offer(ctx, 2); next[0] != answered[0] || next[1] == failed[0] {
		t.Errorf("slots %v follow %v, which is free, and %v, which is not", next, answered, failed)
	}
}
