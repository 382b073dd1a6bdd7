package dmbert

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// narrowest is the hidden size below which products are too small to gain from a lower precision.
const narrowest = 128

// trainingPrecision is bfloat16 where that is asked for or is faster, and the device has it.
func (x *dmbert) trainingPrecision(ctx context.Context) torch.Precision {
	asked := torch.Precision(x.Precision)
	fast := x.Device != torch.CPU || torch.TrainsInBFloat16()
	switch {
	case asked == torch.BFloat16Precision && !fast:
		core.Say(ctx, "this processor trains no faster in bfloat16, so the encoder trains in float32")
	case asked == torch.BFloat16Precision:
		return asked
	case asked != torch.Float32Precision && torch.TrainsInBFloat16() && x.Device == torch.CPU:
		if x.checkpoint.Config.Hidden >= narrowest {
			return torch.BFloat16Precision
		}
	}
	return torch.Float32Precision
}

// taggingPrecision is the one asked for, if the device has it.
func (x *dmbert) taggingPrecision(ctx context.Context) torch.Precision {
	asked := torch.Precision(x.Precision)
	switch {
	case asked == core.PrecisionAuto:
		return torch.Float32Precision
	case !asked.IsFastOn(x.Device):
		core.Say(ctx, "this %s has no fast %s, so the encoder runs in float32", x.Device, asked)
		return torch.Float32Precision
	case asked == torch.Int8Precision && x.checkpoint.Config.Int8Bits != 8:
		return torch.Int7Precision // as when the model was checked
	}
	return asked
}
