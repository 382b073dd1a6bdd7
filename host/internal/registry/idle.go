package registry

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/evoke-nlp/evoke/internal/wire"
)

// idleFor is how long a process that has described itself waits to be used.
const idleFor = time.Minute

// IdleProcesses holds outside plugins that have been started to describe themselves. One in Python
// takes seconds to start, and is usually needed next. The zero value is empty. Many goroutines may use it.
type IdleProcesses struct {
	mu     sync.Mutex
	byPath map[string]*idleProcess
}

type idleProcess struct {
	*wire.Process
	modified time.Time // of its executable
	timer    *time.Timer
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (i *IdleProcesses) put(path string, process *wire.Process) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if old := i.remove(path); old != nil {
		_ = old.Close() // it holds nothing
	}
	if i.byPath == nil {
		i.byPath = map[string]*idleProcess{}
	}
	i.byPath[path] = &idleProcess{Process: process, modified: modified(path), timer: time.AfterFunc(idleFor, func() {
		if unused := i.take(path); unused != nil {
			_ = unused.Close() // likewise
		}
	})}
}

// take returns nil unless a process of the executable, as it is now, is waiting.
func (i *IdleProcesses) take(path string) *wire.Process {
	i.mu.Lock()
	defer i.mu.Unlock()
	idle := i.remove(path)
	if idle == nil {
		return nil
	}
	if idle.Err() != nil || !idle.modified.Equal(modified(path)) {
		_ = idle.Close() // a new one will be started
		return nil
	}
	return idle.Process
}

func (i *IdleProcesses) remove(path string) *idleProcess {
	idle := i.byPath[path]
	if idle != nil {
		idle.timer.Stop()
		delete(i.byPath, path)
	}
	return idle
}

// Close ends the processes that are waiting.
func (i *IdleProcesses) Close() (err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for path := range i.byPath {
		err = errors.Join(err, i.remove(path).Close())
	}
	return err
}
