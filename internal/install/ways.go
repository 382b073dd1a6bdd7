package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A way is the use of one package manager.
type way struct {
	name     string
	tools    []string // one of which it needs on PATH
	packages Packages
	// find returns the command of its tool, or nil if the machine has none.
	find    func(ctx context.Context) []string
	install func(ctx context.Context, tool []string, dir string) error
}

func (r Recipe) ways() []way {
	return []way{
		{"conda-forge's packages", []string{"micromamba", "mamba", "conda"}, r.Conda, findConda, r.withConda},
		{"pip", []string{"pip"}, r.Pip, findPip, r.withPip},
		{"venv and pip", []string{"python3"}, r.Venv, onPath("python3"), r.withVenv},
		{"apt", []string{"apt-get"}, r.Apt, onPath("apt-get"), r.withApt},
	}
}

// onPath finds the first of the programs that the machine has.
func onPath(programs ...string) func(context.Context) []string {
	return func(context.Context) []string {
		for _, program := range programs {
			if path, err := exec.LookPath(program); err == nil {
				return []string{path}
			}
		}
		return nil
	}
}

func findConda(ctx context.Context) []string {
	// The variables are set by a shell in which the tools are functions, and not on PATH.
	return onPath("micromamba", "mamba", os.Getenv("MAMBA_EXE"), "conda", os.Getenv("CONDA_EXE"))(ctx)
}

func findPip(ctx context.Context) []string {
	for _, pip := range [][]string{{"python3", "-m", "pip"}, {"pip3"}, {"pip"}} {
		if Run(ctx, append(pip, "--version")...) == nil {
			return pip
		}
	}
	return nil
}

func (r Recipe) withConda(ctx context.Context, conda []string, dir string) error {
	create := []string{"create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
	return Run(ctx, slices.Concat(conda, create, r.Conda.Names)...)
}

func (r Recipe) withPip(ctx context.Context, pip []string, dir string) error {
	install := []string{"install", "--quiet", "--no-compile", "--only-binary=:all:", "--target", dir}
	return Run(ctx, slices.Concat(pip, install, r.Pip.Names)...)
}

func (r Recipe) withVenv(ctx context.Context, systemPython []string, dir string) error {
	python := filepath.Join(dir, "bin", "python")
	commands := [][]string{
		append(systemPython, "-m", "venv", dir),
		append([]string{python, "-m", "pip", "install", "--quiet"}, r.Venv.Names...),
	}
	if r.AfterVenv != nil {
		commands = append(commands, append([]string{python}, r.AfterVenv...))
	}
	return runAllIn(ctx, "", commands)
}

func (r Recipe) withApt(ctx context.Context, apt []string, dir string) error {
	work := filepath.Join(dir, "apt") // with lists of its own, since the system's may be missing or stale
	if err := os.MkdirAll(filepath.Join(work, "partial"), 0o777); err != nil {
		return err
	}
	apt = append(apt, "-qq", "-o", "Dir::State::Lists="+work, "-o", "Dir::Cache="+work)
	update := slices.Concat(apt, []string{"update"})
	download := slices.Concat(apt, []string{"download"}, r.Apt.Names)
	if err := runAllIn(ctx, work, [][]string{update, download}); err != nil {
		return err
	}
	entries, err := os.ReadDir(work)
	if err != nil {
		return err
	}
	var unpack [][]string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".deb" {
			unpack = append(unpack, []string{"dpkg-deb", "-x", entry.Name(), dir})
		}
	}
	if err := runAllIn(ctx, work, unpack); err != nil {
		return err
	}
	return os.RemoveAll(work)
}
