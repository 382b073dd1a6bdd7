package experiment

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/evoke-nlp/evoke/internal/usage"
)

// watchMemory samples what this process and its descendants have allocated, until stop.
// Without /proc the peak is zero.
func watchMemory() (peak func() int64, stop func()) {
	var most atomic.Int64
	done := make(chan struct{})
	most.Store(usage.Of(os.Getpid()).Allocated)
	go func() {
		for pause := 5 * time.Millisecond; ; pause = min(pause+time.Millisecond, 250*time.Millisecond) {
			select {
			case <-done:
				return
			case <-time.After(pause):
				most.Store(max(most.Load(), usage.Of(os.Getpid()).Allocated))
			}
		}
	}()
	return most.Load, func() { close(done) }
}
