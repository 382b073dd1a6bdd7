package store

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// An archive may expand to so many times its size, and to the allowance whatever its size. Weights
// hardly shrink, and counts to about a tenth.
const (
	mostExpansion = 100
	allowance     = 256 << 20
	mostUnpacked  = 64 << 30
	mostFiles     = 10_000
)

// Pack writes the model as a zip archive. The same model gives the same bytes.
func (m *Manifest) Pack(w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, name := range m.Names() {
		header := &zip.FileHeader{Name: name, Method: zip.Store}
		if path.Ext(name) == ".json" {
			header.Method = zip.Deflate
		}
		header.SetMode(0o644)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := copyInto(entry, os.DirFS(m.Dir), name); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Names lists the files of the model: its manifest, any card, and those of its plugins.
func (m *Manifest) Names() []string {
	names := []string{ManifestFile}
	if exists(filepath.Join(m.Dir, CardFile)) {
		names = append(names, CardFile)
	}
	return append(names, slices.Sorted(maps.Keys(m.Files))...)
}

func copyInto(w io.Writer, files fs.FS, name string) error {
	f, err := files.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, f)
	return errors.Join(err, f.Close())
}

// An Archive is a packed model.
type Archive struct {
	// Key is a hash of the manifest and the card, and so of all that is unpacked.
	Key string

	name  string
	files fs.FS
	names []string
}

// OpenArchive reads a zip archive with a model at its top, or in its one folder. The name is for messages.
func OpenArchive(name string, file io.ReaderAt, size int64) (*Archive, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, core.Faultf(name, 0, "this is no packed model, or it is cut short (%v); "+
			"give a model's folder, or a file that evoke pack wrote", err)
	}
	if err := checkEntries(name, archive.File, size); err != nil {
		return nil, err
	}
	a := &Archive{name: name, files: archive}
	if nested, _ := fs.Glob(archive, "*/"+ManifestFile); len(nested) == 1 && !has(archive, ManifestFile) {
		a.files, _ = fs.Sub(archive, path.Dir(nested[0])) // a path that Glob gave is valid
	}
	data, err := fs.ReadFile(a.files, ManifestFile)
	if err != nil {
		return nil, core.Faultf(name, 0, "this archive holds no model (%v); make one with evoke pack", err)
	}
	m, err := Decode(name+": "+ManifestFile, data)
	if err != nil {
		return nil, err
	}
	a.names = append(slices.Sorted(maps.Keys(m.Files)), ManifestFile)
	card, noCard := fs.ReadFile(a.files, CardFile)
	if !errors.Is(noCard, fs.ErrNotExist) { // one that is damaged fails in Unpack
		a.names = append(a.names, CardFile)
	}
	a.Key = hashOf(slices.Concat(data, card))
	return a, nil
}

// IsArchive reports whether a path is that of a zip archive.
func IsArchive(path string) bool {
	archive, err := zip.OpenReader(path)
	return err == nil && archive.Close() == nil
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

// checkEntries goes by the sizes that the entries declare, past which package zip reads nothing.
func checkEntries(name string, entries []*zip.File, size int64) error {
	const fix = "pack the model with evoke pack"
	if len(entries) > mostFiles {
		return core.Faultf(name, 0, "it has %d files, and the limit is %d; %s", len(entries), mostFiles, fix)
	}
	limit := uint64(min(max(mostExpansion*size, allowance), mostUnpacked))
	room := limit
	for _, entry := range entries {
		switch mode := entry.Mode(); {
		case !filepath.IsLocal(entry.Name):
			return core.Faultf(name, 0, "it has %.100q, which is outside its folder; %s", entry.Name, fix)
		case !mode.IsRegular() && !mode.IsDir():
			return core.Faultf(name, 0, "it has %.100q, which is a link or a device; %s", entry.Name, fix)
		case entry.UncompressedSize64 > room:
			return core.Faultf(name, 0, "it would expand past %d MB, the limit for its size; %s", limit>>20, fix)
		}
		room -= entry.UncompressedSize64
	}
	return nil
}

// Unpack writes the model's files, and no others, into a new folder. [Read] then checks them.
func (a *Archive) Unpack(dir string) error {
	for _, name := range a.names {
		err := writeFile(filepath.Join(dir, name), func(w io.Writer) error { return copyInto(w, a.files, name) })
		if err != nil {
			return core.Faultf(a.name, 0, "cannot unpack %.100q (%v); %s", name, err, FixDamage)
		}
	}
	return nil
}
