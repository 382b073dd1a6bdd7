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
	a := &app{console: newConsole(os.Stderr)}
	var err error
	if len(os.Args) == 3 && os.Args[1] == servePlugin {
		err = plugins.Serve(os.Args[2])
	} else {
		err = a.execute()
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

func (a *app) execute() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	a.host = host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets(), Command: []string{self, servePlugin}}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the program at once
	defer a.console.endBar()
	defer func() { _ = a.host.Close() }() // those plugins have done nothing

	root := &cobra.Command{
		Use:           "evoke",
		Short:         "Evoke finds the words that evoke events, and gives each a type",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(misused)
	root.AddCommand(
		a.demo(), a.setup(), a.preset(), a.train(), a.tagging(a.predict()), a.tagging(a.eval()), a.compare(),
		a.tagging(a.explain()), a.update(),
		a.tagging(a.serve()), a.distill(), a.quantize(), a.score(), a.inspect(), a.split(),
		a.convert(), a.data(), a.plugins())
	root.SetOut(stdout)
	if err := root.ExecuteContext(core.WithListener(ctx, a.console.say)); err != nil {
		return err
	}
	return stdout.err
}
