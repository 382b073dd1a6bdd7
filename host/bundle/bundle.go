// Package bundle writes a folder that tags with one model on any Linux machine of this architecture,
// with no network, compiler or cache:
//
//	evoke      this program
//	model/
//	libtorch/  the part of libtorch that tagging needs, with the bridges; absent if the model needs none
//	lib64/     the C library and its loader, for a system that has none or an older one
package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

const (
	programFile    = "evoke"
	modelFolder    = "model"
	libtorchFolder = "libtorch"
	systemFolder   = "lib64"
	// markerFile tells the program beside it that it is in a bundle.
	markerFile = "evoke-bundle.json"
)

// Write makes the bundle of a model as the new folder out, with a copy of the running program.
// The folder appears only once it has tagged a sentence. It returns the size in bytes.
func Write(ctx context.Context, h *host.Host, model, out string) (size int64, err error) {
	if runtime.GOOS != "linux" {
		return 0, errors.New("a bundle can be made only on Linux")
	}
	if entries, err := os.ReadDir(out); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, core.Faultf(out, 0, "this exists, and is not an empty folder; choose another --out")
	}
	id, parts, err := study(ctx, h, model)
	if err != nil {
		return 0, err
	}
	if out, err = filepath.Abs(out); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(out), filepath.Base(out)+".partial-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	marker, _ := json.Marshal(map[string]string{"evoke": host.Version(), "model": id}) // strings have a JSON form
	err = errors.Join(
		h.Copy(ctx, model, filepath.Join(dir, modelFolder)),
		copyPrograms(ctx, dir, parts),
		os.WriteFile(filepath.Join(dir, markerFile), append(marker, '\n'), 0o666))
	if err != nil {
		return 0, err
	}
	if size, err = openToAll(dir); err != nil {
		return 0, err
	}
	if err := try(ctx, dir); err != nil {
		return 0, err
	}
	_ = os.Remove(out) // if it is there, it is empty
	return size, os.Rename(dir, out)
}

// study loads the model into this process, to see what it needs.
func study(ctx context.Context, h *host.Host, name string) (id string, parts torch.Parts, err error) {
	here := &host.Host{Plugins: h.Plugins, Ready: h.Ready, Device: "cpu"}
	model, err := here.Load(ctx, name)
	if err != nil {
		return "", parts, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	for _, plugin := range model.Plugins() {
		if !here.RunsInProcess(plugin) {
			return "", parts, fmt.Errorf("%s needs the plugin %q, which is a program of its own, and a bundle holds "+
				"only Evoke's; prepare a cache for it with evoke setup instead", name, plugin)
		}
	}
	parts, err = torch.PartsInUse(ctx)
	return model.ID(), parts, err
}

// openToAll lets any user read a folder, whatever the umask, and returns its size.
func openToAll(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		if entry.IsDir() || info.Mode()&0o100 != 0 {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
	return size, err
}

// try has the bundle tag a sentence with nothing of this process's environment.
func try(ctx context.Context, dir string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(dir, programFile), "predict", filepath.Join(dir, modelFolder))
	cmd.Env = []string{}
	cmd.Stdin = strings.NewReader("Two men died.")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("the bundle cannot tag (%w): %s", err, output)
	}
	return nil
}

// Enter reports whether the running program is that of a bundle, and if so makes it use the bundle's libtorch.
func Enter() (bool, error) {
	program, noProc := os.Executable() // it names the loader, if that started the program
	for _, path := range []string{program, os.Args[0]} {
		dir, _ := filepath.Split(path)
		if dir == "" || !exists(filepath.Join(dir, markerFile)) {
			continue
		}
		libtorch, err := filepath.Abs(filepath.Join(dir, libtorchFolder))
		if err != nil || !exists(libtorch) {
			return true, err
		}
		if noProc != nil {
			return true, fmt.Errorf("libtorch's MKL cannot start without /proc (%w); mount it", noProc)
		}
		// The bundle has MKL's kernels only up to AVX2. Evoke's own, which do most of the work, use AVX-512 too.
		return true, errors.Join(os.Setenv("EVOKE_LIBTORCH", libtorch), os.Setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2"))
	}
	return false, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
