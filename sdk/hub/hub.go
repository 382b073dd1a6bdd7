// Package hub fetches the files of a model on huggingface.co into the cache that Hugging Face's
// Python libraries also use. It honours their environment variables, such as HF_HOME,
// HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE, and deletes nothing that they wrote.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// File returns the path of one file of a model, which it downloads unless the cache has it whole.
//
// The model is a name, or name@revision, where the revision is a branch, a tag or a commit; the
// default is main. All files of a branch or tag come from the commit that it had when the cache
// first saw it. If the model has no such file, the error is an [fs.ErrNotExist].
func File(ctx context.Context, model, file string) (path string, err error) {
	r, err := openRepository(model)
	if err != nil {
		return "", err
	}
	if !fs.ValidPath(file) {
		return "", fmt.Errorf("%q is not the name of a file within a model", file)
	}
	path, err = r.cached(file)
	if isSettled(err) {
		return path, err
	}
	if variable := offlineVariable(); variable != "" {
		if errors.Is(err, errNotCached) {
			return "", absent("%s of %s is not in %s, and %s forbids fetching it", file, model, r.root, variable)
		}
		return "", fmt.Errorf("%w; unset %s to have it fetched again", err, variable)
	}

	unlock, err := cache.Lock(ctx, r.lockPath())
	if err != nil {
		return "", fmt.Errorf("cannot add %s of %s to the cache (%s); name a folder that you can write to in HF_HOME",
			file, model, err.Error())
	}
	defer func() { err = errors.Join(err, unlock()) }()
	path, err = r.cached(file) // another process may have fetched it meanwhile
	if isSettled(err) {
		return path, err
	}
	if !errors.Is(err, errNotCached) {
		core.Say(ctx, "%v; fetching it again", err)
	}
	return r.fetch(ctx, file)
}

// isSettled reports whether the cache's answer leaves nothing to ask the hub.
func isSettled(err error) bool {
	_, isAbsent := errors.AsType[absentError](err)
	return err == nil || isAbsent
}

// An absentError is an [fs.ErrNotExist] with a message of its own.
type absentError string

func (e absentError) Error() string      { return string(e) }
func (absentError) Is(target error) bool { return target == fs.ErrNotExist }

func absent(format string, args ...any) error { return absentError(fmt.Sprintf(format, args...)) }
