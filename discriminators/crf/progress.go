package crf

import (
	"context"
	"time"

	"github.com/evoke-nlp/evoke/core"
)

// progressPause is the least time between two notices of progress. A shorter training gives none.
const progressPause = 10 * time.Second

// A progress tells the user how far a long training has come.
type progress struct {
	limit int       // of iterations
	last  time.Time // of the start, or of the last notice
}

func (p *progress) tell(ctx context.Context, now time.Time, iterations int, loss float64) {
	if now.Sub(p.last) < progressPause {
		return
	}
	p.last = now
	core.Say(ctx, "the CRF has done %d of at most %d iterations (loss %.1f)", iterations, p.limit, loss)
}
