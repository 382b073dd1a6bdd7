// Package cache keeps what plugins install or compile, in the user's cache folder.
package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/evoke-nlp/evoke/core"
)

// Dir returns Evoke's cache: EVOKE_CACHE, or evoke in the user's cache folder.
func Dir() (string, error) {
	if dir := os.Getenv("EVOKE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w); name one in EVOKE_CACHE", err)
	}
	return filepath.Join(dir, "evoke"), nil
}

// Ensure returns the cache's folder of that name. If it is not complete, fill first
// makes it, from nothing. Of several processes one does so, and the others wait.
func Ensure(ctx context.Context, name string, fill func(dir string) error) (dir string, err error) {
	root, err := Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(root, name)
	marker := filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	defer core.Waiting(ctx)()
	lock := flock.New(dir + ".lock")
	if err = os.MkdirAll(root, 0o777); err == nil {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache (%w); name another folder in EVOKE_CACHE", err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, os.WriteFile(marker, nil, 0o666)
}
