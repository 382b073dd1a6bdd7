package cache

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAFolderIsFilledOnceAndAFailureIsNotKept(t *testing.T) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	broken := errors.New("broken")
	if _, err := Ensure(t.Context(), "x", func(dir string) error { return errors.Join(os.Mkdir(dir, 0o777), broken) }); !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
	var fills atomic.Int32
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := Ensure(t.Context(), "x", func(dir string) error { fills.Add(1); return os.Mkdir(dir, 0o777) }); err != nil {
				t.Error(err)
			}
		})
	}
	if wg.Wait(); fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}
