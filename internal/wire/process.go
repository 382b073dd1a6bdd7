package wire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// A Process is a running plugin. It has the methods of every interface in core; the
// plugin's description says which of them it answers.
type Process struct {
	client    *plugin.Client
	cmd       *exec.Cmd
	rpc       pb.PluginClient
	sockets   string
	output    tail
	region    region  // nil unless the plugin shares it
	abandoned []int32 // slots
}

// Start runs a plugin's command and waits for its handshake.
func Start(command []string) (*Process, error) {
	sockets, err := os.MkdirTemp("", "evoke-") // which only its owner can enter
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: exec.Command(command[0], command[1:]...), sockets: sockets}
	p.cmd.Env = append(os.Environ(), plugin.EnvUnixSocketDir+"="+sockets)
	if shared().region != nil {
		p.cmd.ExtraFiles, p.cmd.Env = []*os.File{shared().file}, append(p.cmd.Env, sharedVariable+"=1")
	}
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{serviceName: &service{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		Logger:           hclog.NewNullLogger(),
		Stderr:           &p.output,
		SyncStdout:       &p.output,
		SyncStderr:       &p.output,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{})),
			grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
			grpc.WithReadBufferSize(1 << 20), grpc.WithWriteBufferSize(1 << 20),
		},
	})
	var dispensed any
	protocol, err := p.client.Client()
	if err == nil {
		dispensed, err = protocol.Dispense(serviceName)
	}
	if err != nil {
		return nil, errors.Join(p.Close(), p.explainStart(err))
	}
	p.rpc = dispensed.(pb.PluginClient)
	return p, nil
}

// Close ends the process and removes its socket.
func (p *Process) Close() error {
	p.client.Kill()
	shared().takeBack(p.abandoned...)
	p.abandoned = nil
	return os.RemoveAll(p.sockets)
}

func (p *Process) explainStart(err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	printed, stray := strings.CutPrefix(first, "Unrecognized remote plugin message: ")
	switch {
	case stray && printed != "":
		return fmt.Errorf("it printed %q before its handshake; until it serves, a plugin must write to standard error only%s", printed, &p.output)
	case stray:
		return fmt.Errorf("it ended before its handshake%s", &p.output)
	}
	return fmt.Errorf("it did not start: %s%s", first, &p.output)
}

// explain turns the error of a call into what the user needs to know.
func (p *Process) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case status.Code(err) == codes.Unknown: // the component's own error
		return errors.New(status.Convert(err).Message())
	case status.Code(err) == codes.ResourceExhausted:
		return errors.New("more than 2 GiB would have to cross to its process at once; use fewer or narrower features, or less text")
	}
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if p.client.Exited() {
			return fmt.Errorf("its process died (%s)%s", p.cmd.ProcessState, &p.output)
		}
	}
	return fmt.Errorf("its process does not answer: %s%s", status.Convert(err).Message(), &p.output)
}

// A tail keeps the end of what a plugin has printed.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(data), nil
}

// String returns the text as the end of an error message.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return ""
	}
	return "; its last output:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
