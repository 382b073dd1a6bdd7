//go:build linux

package libtorch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACachedLibtorchIsUsedUnlessItIsCutShort(t *testing.T) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	t.Setenv("EVOKE_LIBTORCH", "")
	anyELF, err := os.ReadFile("/bin/sh")
	files := map[string][]byte{
		".complete":                          nil,
		"lib/libtorch.so":                    anyELF,
		"include/torch/headeronly/version.h": []byte("MAJOR 2\nMINOR 14\nPATCH 1\n"),
	}
	for _, folder := range []string{"libtorch-2.14.1-cpu", "libtorch-2.14.1-cuda"} {
		for name, data := range files {
			path := filepath.Join(os.Getenv("EVOKE_CACHE"), folder, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	installing := errors.New("it began to install")
	ready := func() error { return installing }
	found, err := Find(t.Context(), ready)
	if err != nil {
		t.Fatal(err)
	}

	if err := os.Truncate(found.Libraries()[0], int64(len(anyELF)/2)); err != nil {
		t.Fatal(err)
	}
	if _, err := In(found.Root); err == nil || !strings.Contains(err.Error(), "libtorch.so is cut short") {
		t.Errorf("got %v", err)
	}
	if _, err := Find(t.Context(), ready); !errors.Is(err, installing) {
		t.Errorf("got %v", err)
	}
}

func TestASuitableTorchOfPythonsIsUsedAndAnOldOneIsNot(t *testing.T) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	t.Setenv("EVOKE_LIBTORCH", "")
	torch := t.TempDir()
	t.Setenv("EVOKE_PYTHON_TORCH", t.TempDir()+string(os.PathListSeparator)+torch)
	header := filepath.Join(torch, versionHeader)
	installing := errors.New("it began to install")
	err := errors.Join(os.MkdirAll(filepath.Dir(header), 0o777), os.Mkdir(torch+"/lib", 0o777))
	if err := errors.Join(err, os.Symlink("/bin/sh", torch+"/lib/libtorch.so")); err != nil {
		t.Fatal(err)
	}
	for minor, want := range map[string]error{"9": installing, "10": nil} {
		if err := os.WriteFile(header, []byte("MAJOR 2\nMINOR "+minor+"\nPATCH 0\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		found, err := Find(t.Context(), func() error { return installing })
		if !errors.Is(err, want) || err == nil && found.Root != torch {
			t.Errorf("with torch 2.%s: %v, %v", minor, found, err)
		}
	}
}
