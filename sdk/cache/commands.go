package cache

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Run runs an installer or a compiler. If it fails, the error ends with its last lines.
func Run(ctx context.Context, command ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return fmt.Errorf("%s failed (%w):\n  %s", filepath.Base(command[0]), err, strings.Join(lines[max(0, len(lines)-8):], "\n  "))
}

// Conda returns the command that makes dir an environment with packages from
// conda-forge, or nil if the machine has no micromamba, mamba or conda.
func Conda(dir string, packages ...string) []string {
	// The variables are set by a shell in which the tools are functions, and not on PATH.
	for _, tool := range []string{"micromamba", "mamba", os.Getenv("MAMBA_EXE"), "conda", os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(tool); err == nil {
			return append([]string{path, "create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, packages...)
		}
	}
	return nil
}
