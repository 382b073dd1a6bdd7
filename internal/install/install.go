// Package install puts software into a folder without root, with whichever of conda, pip and
// apt the machine has. Plugins reach it through sdk/cache.
package install

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Recipe says how to install one piece of software.
type Recipe struct {
	// Name is for messages, such as "libtorch 2.14.1".
	Name string

	// The ways to get it, in the order in which they are tried. One with no names is left out.
	Conda Packages // from conda-forge; the folder becomes a conda environment
	Pip   Packages // wheels, unpacked into the folder
	Venv  Packages // the folder becomes a Python virtual environment with them
	Apt   Packages // Debian packages without their dependencies, unpacked with the folder as root

	// AfterVenv, if set, is arguments with which to run the virtual environment's Python last.
	AfterVenv []string
	// Ready, if set, is asked before anything is downloaded. Its error stops the installation.
	Ready func() error
	// Check says what is wrong with an installation, if anything. It must be quick.
	Check func(dir string) error
	// Otherwise tells users how to supply the software themselves. It follows ", or ".
	Otherwise string
}

// Packages are what to ask one package manager for.
type Packages struct {
	Names []string
	Size  string // for messages, such as "1.3 GB"
}

// Into installs the software into dir, which it replaces, by the first way that works.
func (r Recipe) Into(ctx context.Context, dir string) error {
	if r.Ready != nil {
		if err := r.Ready(); err != nil {
			return err
		}
	}
	var missing, failures []string
	for _, way := range r.ways() {
		if len(way.packages.Names) == 0 {
			continue
		}
		tool := way.find(ctx)
		if tool == nil {
			missing = append(missing, way.tools...)
			continue
		}
		core.Say(ctx, "installing %s with %s (%s) into %s", r.Name, way.name, way.packages.Size, dir)
		err := r.try(ctx, way, tool, dir)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, err.Error())
	}
	if len(failures) == 0 {
		return fmt.Errorf("%s is needed, and there is nothing to install it with; put %s on PATH, or %s",
			r.Name, anyOf(missing), r.Otherwise)
	}
	return fmt.Errorf("cannot install %s; check the network and the free disk space, and try again, or %s\n%s",
		r.Name, r.Otherwise, strings.Join(failures, "\n"))
}

// anyOf joins names as "a, b or c".
func anyOf(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func (r Recipe) try(ctx context.Context, way way, tool []string, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := way.install(ctx, tool, dir); err != nil {
		return err
	}
	return r.Check(dir)
}
