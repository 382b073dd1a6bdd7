package experiment

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/procfs"
)

// watchMemory samples what this process and its descendants have allocated, until stop.
// Mapped files, such as libtorch, do not count. Without /proc the peak is zero.
func watchMemory() (peak func() int64, stop func()) {
	var most atomic.Int64
	done := make(chan struct{})
	most.Store(allocated(os.Getpid()))
	go func() {
		for pause := 5 * time.Millisecond; ; pause = min(pause+time.Millisecond, 250*time.Millisecond) {
			select {
			case <-done:
				return
			case <-time.After(pause):
				most.Store(max(most.Load(), allocated(os.Getpid())))
			}
		}
	}()
	return most.Load, func() { close(done) }
}

// allocated passes over errors, since a process may end at any time.
func allocated(pid int) int64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	total := int64(status.RssAnon)
	lists, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				total += allocated(child)
			}
		}
	}
	return total
}
