package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/client"
)

// client is the process behind the Python package.
func (a *app) client() *cobra.Command {
	return &cobra.Command{
		Use:    "serve-client",
		Hidden: true,
		Args:   arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			requests := os.Stdin
			os.Stdin = nil // so that no command reads them as its text
			server := client.Server{NewHost: func() *host.Host { return new(newHost()) }, Run: runForClient}
			return server.Serve(cmd.Context(), requests, os.Stdout)
		},
	}
}

func runForClient(ctx context.Context, args []string, reply *client.Reply) (string, error) {
	var printed strings.Builder
	defer func(before *printer) { stdout = before }(stdout)
	stdout = &printer{out: &printed}
	a := &app{host: newHost(), console: newConsole(os.Stderr)}
	a.console.relay = reply
	err := a.execute(ctx, args)
	return printed.String(), err
}
