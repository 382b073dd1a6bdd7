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
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/evoke-nlp/evoke/core"
)

// GitHub serves a commit's archive at /OWNER/REPOSITORY/tar.gz/COMMIT.
const GitHub = "https://codeload.github.com"

const (
	// mostArchive and mostKept bound what is unpacked and what is kept of it, far above any of the corpora.
	mostArchive, mostKept = 2 << 30, 64 << 20
	patience              = 30 * time.Minute
	termsFile             = "README.txt"
)

// Get downloads the dataset from GitHub or a mirror of it into dir, which appears whole
// or not at all. If dir already holds the dataset, it downloads nothing.
func (d Dataset) Get(ctx context.Context, server, dir string) error {
	dir = filepath.Clean(dir)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		if !d.isIn(dir) {
			return core.Faultf(dir, 0, "the folder holds something other than %s as published; move it, or choose another --out", d.Name)
		}
		core.Say(ctx, "%s already holds %s, with the right checksum", dir, d.Name)
		return nil
	}
	url := fmt.Sprintf("%s/%s/tar.gz/%s", strings.TrimRight(server, "/"), d.Repository, d.Commit)
	core.Say(ctx, "downloading %s", url)
	files, err := d.download(ctx, url)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("cannot download %s: %w\n  check the network and try again, or name a mirror with --mirror", d.Name, err)
	}
	if digest(files) != d.digest {
		return fmt.Errorf("the %d files of %s that came do not have the published checksum; nothing was kept", len(files), d.Name)
	}
	files[termsFile] = []byte(d.Terms() + "\n")
	return writeWhole(dir, files)
}

func (d Dataset) download(ctx context.Context, url string) (map[string][]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %q", request.URL.Host, response.Status)
	}
	unpacked, err := gzip.NewReader(response.Body)
	if err != nil {
		return nil, fmt.Errorf("the answer is no archive (%w)", err)
	}
	archive, files, kept := tar.NewReader(io.LimitReader(unpacked, mostArchive)), map[string][]byte{}, int64(0)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			_, file, _ := strings.Cut(header.Name, "/")
			if name := d.place(file); name != "" { // a name that is not the published one fails the checksum
				if kept += header.Size; kept > mostKept {
					return nil, errors.New("the archive's files are far larger than the corpus")
				}
				files[name], err = io.ReadAll(archive)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the archive is cut short or damaged (%w)", err)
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
	files, kept := map[string][]byte{}, int64(0)
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == termsFile || entry.Name() == ".DS_Store" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		} else if kept += info.Size(); kept > mostKept {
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
