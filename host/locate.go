package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/hub"
)

// A ReadyModel is a packed model that a program carries.
type ReadyModel struct {
	Archive []byte
	// Complete adds to the unpacked folder whatever the archive leaves out. It may be nil.
	Complete func(ctx context.Context, dir string) error
}

// hubName matches OWNER/NAME and OWNER/NAME@REVISION.
var hubName = regexp.MustCompile(`^(\w[\w.-]*)/\w[\w.-]*(@.+)?$`)

// locate finds a model by any name that [Host.Load] takes, and checks its files.
func (h *Host) locate(ctx context.Context, name string) (*store.Manifest, error) {
	info, missing := os.Stat(name)
	ready, isReady := h.Ready[name]
	switch {
	case missing == nil && info.Mode().IsRegular() && !isReady:
		return openPacked(ctx, name)
	case store.IsModel(name):
		return store.Read(name)
	case isReady:
		return unpack(ctx, name, bytes.NewReader(ready.Archive), int64(len(ready.Archive)), ready.Complete)
	case isOnHub(name):
		return download(ctx, name)
	}
	m, err := store.Read(name)
	if missing != nil && len(h.Ready) > 0 {
		err = fmt.Errorf("%w%s", err, core.Suggest(name, slices.Sorted(maps.Keys(h.Ready))))
	}
	return m, err
}

// isOnHub reports whether a name has the hub's form, and cannot be a mistyped path.
func isOnHub(name string) bool {
	parts := hubName.FindStringSubmatch(name)
	if parts == nil {
		return false
	}
	_, err := os.Lstat(parts[1])
	return errors.Is(err, fs.ErrNotExist)
}

func openPacked(ctx context.Context, path string) (*store.Manifest, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return unpack(ctx, path, f, size, nil)
}

// unpack puts an archive's model into the cache, unless it is there and whole.
func unpack(
	ctx context.Context, name string, file io.ReaderAt, size int64, complete func(context.Context, string) error,
) (m *store.Manifest, err error) {
	archive, err := store.OpenArchive(name, file, size)
	if err != nil {
		return nil, err
	}
	read := func(dir string) (err error) {
		m, err = store.Read(dir)
		return err
	}
	_, err = cache.EnsureChecked(ctx, "model-"+archive.Key[:16], read, func(dir string) error {
		if err := archive.Unpack(dir); err != nil {
			return err
		}
		if complete != nil {
			if err := complete(ctx, dir); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		if err := read(dir); err != nil {
			return fmt.Errorf("%s, unpacked: %w", name, err)
		}
		return nil
	})
	return m, err
}

// download fetches a model's folder from huggingface.co, into the cache that holds the encoders.
func download(ctx context.Context, name string) (*store.Manifest, error) {
	path, err := hub.File(ctx, name, store.ManifestFile)
	if err != nil {
		return nil, fmt.Errorf("there is no folder or file %s, and huggingface.co gave no Evoke model of that name: %w",
			name, err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := store.Decode(path, data)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(m.Files)) {
		if _, err := hub.File(ctx, name, file); err != nil {
			return nil, err
		}
	}
	if _, err := hub.File(ctx, name, store.CardFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		core.Say(ctx, "going on without the model's card: %v", err)
	}
	return store.Read(filepath.Dir(path))
}
