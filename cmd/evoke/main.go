// Command evoke trains event detectors and tags text with them.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/bundle"
	"github.com/evoke-nlp/evoke/models"
	"github.com/evoke-nlp/evoke/plugins"
)

// servePlugin is the first argument with which this program runs itself as a plugin.
const servePlugin = "serve-builtin-plugin"

// An app is what the commands share.
type app struct {
	host    host.Host
	console *console
}

func main() { os.Exit(run()) }

func run() int {
	// The heap is small and turns over fast, so the collector would run all the time. It
	// counts this memory, which is never touched and so takes none.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	a := &app{host: newHost(), console: newConsole(os.Stderr)}
	var err error
	if len(os.Args) == 3 && os.Args[1] == servePlugin {
		err = plugins.Serve(os.Args[2])
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the program at once
		err = a.execute(ctx, os.Args[1:])
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		a.console.say(strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1))
		return 130
	}
	a.console.say(err.Error())
	return 1
}

// newHost returns a host with all that is built in. It runs the plugins in this process.
func newHost() host.Host {
	return host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets(), Ready: models.Ready()}
}

// useProcesses makes each plugin a process, except in a bundle, which may have nowhere to put their sockets.
func (a *app) useProcesses() error {
	if inBundle, err := bundle.Enter(); inBundle || err != nil {
		return err
	}
	self, err := os.Executable()
	a.host.Command = []string{self, servePlugin}
	return err
}

func (a *app) execute(ctx context.Context, args []string) error {
	if err := a.useProcesses(); err != nil {
		return err
	}
	defer a.console.endBar()
	defer func() { _ = a.host.Close() }() // those plugins have done nothing

	root := &cobra.Command{
		Use:           "evoke",
		Short:         "Evoke finds the words that evoke events, and gives each a type",
		Version:       host.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(misused)
	root.AddCommand(
		a.demo(), a.setup(), a.preset(), a.train(), a.tagging(a.predict()), a.tagging(a.eval()), a.compare(),
		a.tagging(a.explain()), a.update(), a.label(), a.tagging(a.serve()),
		a.distill(), a.quantize(), a.card(), a.pack(), a.bundle(),
		a.score(), a.inspect(), a.split(), a.convert(), a.data(), a.plugins(), a.client())
	root.SetArgs(args)
	root.SetOut(stdout)
	if err := root.ExecuteContext(core.WithListener(ctx, a.console.say)); err != nil {
		return err
	}
	return stdout.err
}
