package install

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// linesShown is how much of a failed command's output its error has.
const linesShown = 8

// Run runs an installer or a compiler. If it fails, the error ends with its last lines.
func Run(ctx context.Context, command ...string) error {
	return runAllIn(ctx, "", [][]string{command})
}

// runAllIn runs commands until one fails, in a folder or, if that is "", in the working one.
func runAllIn(ctx context.Context, dir string, commands [][]string) error {
	for _, command := range commands {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir = dir
		cmd.WaitDelay = time.Second
		output, err := cmd.CombinedOutput()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			lines = lines[max(0, len(lines)-linesShown):]
			return fmt.Errorf("%s failed (%w):\n  %s", filepath.Base(command[0]), err, strings.Join(lines, "\n  "))
		}
	}
	return nil
}
