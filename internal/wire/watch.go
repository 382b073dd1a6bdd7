package wire

import (
	"fmt"
	"os"
	"time"

	"github.com/evoke-nlp/evoke/internal/usage"
)

const (
	patienceVariable = "EVOKE_PLUGIN_TIMEOUT"
	// busyPatience times the patience is how long a call on one batch may take, however busy.
	busyPatience = 30
)

// patience returns how long a plugin may do nothing while a call waits, or 0 for ever.
func patience() (time.Duration, error) {
	text := os.Getenv(patienceVariable)
	if text == "" {
		return time.Minute, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%s is %q; want a time such as 90s or 10m, or 0 for no limit", patienceVariable, text)
	}
	return d, nil
}

// watch kills the plugin if it hangs before stop is called. A slow plugin uses the
// processor, prints or sends notices; one that hangs does none of these. Time is counted
// in ticks, so that a machine's sleep does not count.
func (p *Process) watch(bounded bool) (stop func()) {
	const ticks = 8
	if p.patience == 0 {
		return func() {}
	}
	done, tick := make(chan struct{}), p.patience/ticks
	timer := time.AfterFunc(tick, func() {
		var cpu time.Duration
		var signs int64
		for quiet, all := 0, 1; ; quiet, all = quiet+1, all+1 {
			u := usage.Of(int(p.child.pid.Load()))
			now := p.signs.Load() + p.output.writes.Load()
			computed := (u.CPU - cpu).Abs() > max(p.patience/100, 30*time.Millisecond)
			if !u.Known || u.OnDisk || now != signs || computed {
				quiet = 0
				cpu = u.CPU
				signs = now
			}
			what := fmt.Sprintf("it hung: for %v it did not answer, print or compute", p.patience)
			if bounded && all >= busyPatience*ticks {
				what, quiet = fmt.Sprintf("it hung: it gave no answer in %v", busyPatience*p.patience), ticks
			}
			if quiet >= ticks {
				p.hung.Store(new(what + " (if it is only slow, raise " + patienceVariable + ")"))
				p.child.kill()
				return
			}
			select {
			case <-done:
				return
			case <-time.After(tick):
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
	}
}
