//go:build peers && linux

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestABundleTagsInAnEmptyRootAtAnotherPath(t *testing.T) {
	const model, text = "../../host/testdata/released/1/s2jdn", "Gunmen attacked a convoy."
	predict := func(cmd *exec.Cmd) (string, error) {
		cmd.Args = append(cmd.Args, "--to=text")
		cmd.Stdin = strings.NewReader(text)
		output, err := cmd.Output()
		if failure, ok := errors.AsType[*exec.ExitError](err); ok {
			return string(failure.Stderr), err
		}
		return string(output), err
	}
	evoke := filepath.Join(t.TempDir(), "evoke") // the tests' stand-in for it hides its own path
	if output, err := exec.Command("go", "build", "-o", evoke, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	want, err := predict(exec.Command(evoke, "predict", model))
	if err != nil || !strings.Contains(want, "[attacked|") {
		t.Fatalf("without a bundle: %v: %s", err, want)
	}

	made, root := filepath.Join(t.TempDir(), "made"), t.TempDir()
	if output, err := exec.Command(evoke, "bundle", model, "--out", made).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := errors.Join(os.Rename(made, root+"/moved"), os.Chmod(root, 0o755)); err != nil {
		t.Fatal(err)
	}
	loaders, _ := filepath.Glob(root + "/moved/lib64/ld-linux*")
	inRoot := func(environment ...string) *exec.Cmd {
		return &exec.Cmd{
			Path:        strings.TrimPrefix(loaders[0], root),
			Args:        []string{"ld.so", "--library-path", "/moved/lib64", "/moved/evoke", "predict", "/moved/model"},
			Env:         append([]string{}, environment...),
			Dir:         "/",
			SysProcAttr: asAnotherUserIn(root),
		}
	}
	if said, err := predict(inRoot()); err == nil || !strings.Contains(said, "without /proc") {
		t.Errorf("without /proc: %v: %s", err, said)
	}

	// Mounting /proc needs rights that tests may lack. This link is all that must be there.
	err = errors.Join(os.MkdirAll(root+"/proc/self", 0o755), os.Symlink("/moved/evoke", root+"/proc/self/exe"))
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range []*exec.Cmd{inRoot(), inRoot("ATEN_CPU_CAPABILITY=avx2")} {
		if got, err := predict(cmd); got != want {
			t.Errorf("with %v: %v: %s", cmd.Env, err, got)
		}
	}
}

// asAnotherUserIn changes the root. A process that may not do so gets the right in a namespace of its own.
func asAnotherUserIn(root string) *syscall.SysProcAttr {
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 12345, Gid: 12345}}
	}
	return &syscall.SysProcAttr{
		Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 0, HostID: os.Geteuid(), Size: 1}},
	}
}
