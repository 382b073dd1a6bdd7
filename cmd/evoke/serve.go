package main

import (
	"net"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/host/server"
)

func (a *app) serve() *cobra.Command {
	options := server.Defaults
	var address string
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Serve a model over HTTP, with a page to try it on",
		Long: `Serve a model over HTTP, with a page to try it on. /openapi.json describes the API.
On Ctrl-C or SIGTERM it finishes the requests that it has. It has no passwords and no TLS:
to serve other machines, put a proxy in front of it.`,
		Example: `  evoke serve model
  curl localhost:8080/v1/predict -d '{"text": "Two men died."}'`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return misused(cmd, err)
			}
			return server.Serve(cmd.Context(), &a.host, args[0], listener, options)
		},
	}
	flags := cmd.Flags()
	listenFlags(cmd, &address, &options)
	flags.Int64Var(&options.MaxBody, "max-body", options.MaxBody, "the most `BYTES` in a request")
	flags.IntVar(&options.Queue, "queue", options.Queue, "the most requests that the model has at once; more get 429")
	a.deviceFlag(cmd)
	return cmd
}

func listenFlags(cmd *cobra.Command, address *string, options *server.Options) {
	cmd.Flags().StringVar(address, "listen", "127.0.0.1:8080",
		"the `ADDRESS` to listen at; :8080 lets other machines in")
	cmd.Flags().StringArrayVar(&options.Hosts, "allow-host", nil,
		"on loopback, also answer requests for this `NAME`, as from a proxy")
}
