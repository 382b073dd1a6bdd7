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
	"github.com/evoke-nlp/evoke/internal/install"
)

// marker is the file that a folder gets last, once it is complete.
const marker = ".complete"

// Dir returns Evoke's cache: EVOKE_CACHE, or evoke in the user's cache folder.
func Dir() (string, error) {
	if dir := EnvPath("EVOKE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w); name one in EVOKE_CACHE", err)
	}
	return filepath.Join(dir, "evoke"), nil
}

// A Recipe says how to install a piece of software with conda, pip or apt.
type Recipe = install.Recipe

// Packages are what a [Recipe] asks one package manager for.
type Packages = install.Packages

// Install returns the cache's folder of that name. Unless the software is there and passes the
// recipe's check, it is installed first.
func Install(ctx context.Context, name string, recipe Recipe) (string, error) {
	return EnsureChecked(ctx, name, recipe.Check, func(dir string) error { return recipe.Into(ctx, dir) })
}

// Ensure returns the cache's folder of that name. If it is not complete, fill first
// makes it, from nothing. Of several processes one does so, and the others wait.
func Ensure(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	return EnsureChecked(ctx, name, func(string) error { return nil }, fill)
}

// EnsureChecked is like [Ensure], and also makes a complete folder again if check finds it damaged.
func EnsureChecked(ctx context.Context, name string, check, fill func(dir string) error) (dir string, err error) {
	root, err := Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(root, name)
	if isComplete(dir) && check(dir) == nil {
		return dir, nil
	}

	defer core.Waiting(ctx)()
	unlock, err := Lock(ctx, dir+".lock")
	if err != nil {
		return "", fmt.Errorf("cannot make or repair %s (%w); "+
			"name a folder that you can write to in EVOKE_CACHE", dir, err)
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if isComplete(dir) { // another process may have made it meanwhile
		damage := check(dir)
		if damage == nil {
			return dir, nil
		}
		core.Say(ctx, "%v; making it again", damage)
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, os.WriteFile(filepath.Join(dir, marker), nil, 0o666)
}

func isComplete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

// Lock waits until no other process or goroutine holds the lock file at path, which it makes
// if need be, and then holds it until unlock is called.
func Lock(ctx context.Context, path string) (unlock func() error, err error) {
	defer core.Waiting(ctx)()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	return lock.Unlock, nil
}
