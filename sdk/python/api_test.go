//go:build peers

package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

// newClone makes a repository of the working tree, so that what is not yet committed is tested too.
func newClone(t *testing.T) string {
	clone := t.TempDir()
	run(t, clone, "git", "init", "--quiet")
	tree, _ := filepath.Abs("../..")
	git := []string{"git", "-c", "user.name=test", "-c", "user.email=test@localhost", "--git-dir=" + clone + "/.git"}
	run(t, tree, append(git, "--work-tree=.", "add", ".")...)
	run(t, tree, append(git, "--work-tree=.", "commit", "--quiet", "--message=test")...)
	run(t, clone, "git", "checkout", "--quiet", "--", ".")
	return clone
}

// newEnvironment returns the Python of a new virtual environment, which also sees the peers' packages.
func newEnvironment(t *testing.T) string {
	const printPackages = "import sysconfig; print(sysconfig.get_path('purelib'))"
	dir := t.TempDir()
	run(t, dir, peer.Python(), "-m", "venv", "--without-pip", ".")
	python := filepath.Join(dir, "bin", "python")
	link := filepath.Join(run(t, dir, python, "-c", printPackages), "peers.pth")
	if err := os.WriteFile(link, []byte(run(t, dir, peer.Python(), "-c", printPackages)), 0o666); err != nil {
		t.Fatal(err)
	}
	return python
}

func TestThePackageInstallsByEachRouteAndItsExamplesRun(t *testing.T) {
	info, err := torch.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("EVOKE_LIBTORCH", info.Folder) // the peers' torch would need a bridge of its own
	t.Setenv("EVOKE_BINARY", "")
	t.Setenv("PYTHONPATH", "")
	clone, outside := newClone(t), t.TempDir()
	tests := filepath.Join(outside, "api_test.py")
	run(t, outside, "cp", clone+"/sdk/python/api_test.py", tests)

	run(t, outside, peer.Python(), "-m", "pip", "wheel", "--no-deps", clone+"/sdk/python")
	wheels, _ := filepath.Glob(outside + "/evoke-*-py3-none-linux_*.whl")
	if len(wheels) != 1 {
		t.Fatalf("the wheels are %v", wheels)
	}
	for route, c := range map[string]struct{ source, tests string }{
		"a clone":   {clone + "/sdk/python", "Installed"},
		"a git URL": {"git+file://" + clone + "#subdirectory=sdk/python", "Installed"},
		"a wheel":   {wheels[0], "Installed API"},
	} {
		t.Run(route, func(t *testing.T) {
			python := newEnvironment(t)
			run(t, outside, python, "-m", "pip", "install", c.source)
			run(t, outside, append([]string{python, tests, clone}, strings.Fields(c.tests)...)...)
		})
	}
}
