package datasets

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/fetch"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// GitHub serves a commit's archive at /OWNER/REPOSITORY/tar.gz/COMMIT.
const GitHub = "https://codeload.github.com"

// These bound an archive, packed or not, and what is kept of it, far above any of the corpora.
const (
	maxArchiveSize = 2 << 30
	maxKeptSize    = 64 << 20
)

const termsFile = "README.txt"

// Get downloads the dataset from GitHub or a mirror of it into dir, which appears whole
// or not at all. If dir already holds the dataset, it downloads nothing. An unfinished
// download stays in Evoke's cache, and the next call resumes it if the server allows.
func (d Dataset) Get(ctx context.Context, server, dir string) error {
	dir = filepath.Clean(dir)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		if !d.isIn(dir) {
			return core.Faultf(dir, 0,
				"the folder holds something other than %s as published; move it, or choose another --out", d.Name)
		}
		core.Say(ctx, "%s already holds %s, with the right checksum", dir, d.Name)
		return nil
	}
	url := fmt.Sprintf("%s/%s/tar.gz/%s", strings.TrimRight(server, "/"), d.Repository, d.Commit)
	files, err := d.download(ctx, url)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	files[termsFile] = []byte(d.Terms() + "\n")
	return writeWhole(dir, files)
}

// download returns the dataset's files by their places, once they have the published checksum.
func (d Dataset) download(ctx context.Context, url string) (files map[string][]byte, err error) {
	root, err := cache.Dir()
	if err != nil {
		return nil, err
	}
	archive := filepath.Join(root, "downloads", d.Name+"-"+d.Commit+".tar.gz")
	unlock, err := cache.Lock(ctx, archive+".lock")
	if err != nil {
		return nil, fmt.Errorf("cannot write to the cache (%w); name another folder in EVOKE_CACHE", err)
	}
	defer func() { err = errors.Join(err, unlock()) }()

	check := func(path string) (err error) {
		files, err = d.unpack(path)
		if err == nil && digest(files) != d.digest {
			return fmt.Errorf("the %d files that came do not have the published checksum; nothing was kept", len(files))
		}
		return err
	}
	core.Say(ctx, "downloading %s", url)
	err = new(fetch.Client).Download(ctx, fetch.File{URL: url, Path: archive, MaxSize: maxArchiveSize, Check: check})
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w\n"+
			"  check the network and try again, or name a mirror with --mirror", d.Name, err)
	}
	return files, os.Remove(archive)
}

// unpack returns the wanted files of an archive, by their places.
func (d Dataset) unpack(path string) (map[string][]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	unpacked, err := gzip.NewReader(f)
	if err != nil {
		return nil, fmt.Errorf("the answer is no archive (%w)", err)
	}
	const damaged = "the archive is cut short or damaged (%w)"
	archive := tar.NewReader(io.LimitReader(unpacked, maxArchiveSize))
	files := map[string][]byte{}
	var keptSize int64
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, fmt.Errorf(damaged, err)
		}
		_, file, _ := strings.Cut(header.Name, "/")
		name := d.place(file) // one that is not the published name fails the checksum
		if name == "" || header.Typeflag != tar.TypeReg {
			continue
		}
		keptSize += header.Size
		if keptSize > maxKeptSize {
			return nil, errors.New("the archive's files are far larger than the corpus")
		}
		if files[name], err = io.ReadAll(archive); err != nil {
			return nil, fmt.Errorf(damaged, err)
		}
	}
}

func digest(files map[string][]byte) string {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	return fmt.Sprintf("%x", sha256.Sum256(list))
}

func (d Dataset) isIn(dir string) bool {
	files := map[string][]byte{}
	var keptSize int64
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == termsFile || entry.Name() == ".DS_Store" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		keptSize += info.Size()
		if keptSize > maxKeptSize {
			return errors.New("too large")
		}
		name, _ := filepath.Rel(dir, path) // it is below dir
		files[filepath.ToSlash(name)], err = os.ReadFile(path)
		return err
	})
	return err == nil && digest(files) == d.digest
}

func writeWhole(dir string, files map[string][]byte) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), ".evoke-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	staged := filepath.Join(work, "corpus")
	for name, data := range files {
		path := filepath.Join(staged, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			return err
		}
	}
	_ = syscall.Rmdir(dir) // if it is there, and empty
	return os.Rename(staged, dir)
}
