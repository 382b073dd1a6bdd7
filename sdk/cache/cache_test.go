package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAFolderIsFilledOnceAndAFailureIsNotKept(t *testing.T) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	broken := errors.New("broken")
	_, err := Ensure(t.Context(), "x", func(dir string) error { return errors.Join(os.Mkdir(dir, 0o777), broken) })
	if !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
	var fills atomic.Int32
	fill := func(dir string) error {
		fills.Add(1)
		return os.Mkdir(dir, 0o777)
	}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := Ensure(t.Context(), "x", fill); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}

func TestADamagedFolderIsMadeAgain(t *testing.T) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	fills := 0
	fill := func(dir string) error {
		fills++
		return os.MkdirAll(filepath.Join(dir, "part"), 0o777)
	}
	check := func(dir string) error {
		_, err := os.Stat(filepath.Join(dir, "part"))
		return err
	}
	ensure := func(wantFills int) string {
		t.Helper()
		dir, err := EnsureChecked(t.Context(), "x", check, fill)
		if err != nil || fills != wantFills {
			t.Fatalf("filled %d times, want %d: %v", fills, wantFills, err)
		}
		return dir
	}
	ensure(1)
	if err := os.Remove(filepath.Join(ensure(1), "part")); err != nil {
		t.Fatal(err)
	}
	ensure(2)
}

func TestEnvPath(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	t.Setenv("DISK", "/disk")
	for written, want := range map[string]string{
		"":                "",
		"~":               "/home/a",
		"~/x":             "/home/a/x",
		"x/~":             "x/~",
		"$DISK/x":         "/disk/x",
		"${DISK}2":        "/disk2",
		"$NO_SUCH_NAME/x": "$NO_SUCH_NAME/x",
		"~no-such-user/x": "~no-such-user/x",
	} {
		t.Setenv("SOME_PATH", written)
		if got := EnvPath("SOME_PATH"); got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}
