package wire

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// A Process is a running plugin. It has the methods of every interface in core; the
// plugin's description says which of them it answers.
type Process struct {
	rpc       pb.PluginClient
	output    tail
	region    region  // nil unless the plugin shares it
	abandoned []int32 // slots

	// These are for a plugin that the host started.
	client   *plugin.Client
	child    *child
	patience time.Duration
	signs    atomic.Int64 // of life
	hung     atomic.Pointer[string]

	// These are for one that it attached to.
	conn *grpc.ClientConn
	lock *flock.Flock
}

func dialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{})),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithReadBufferSize(1 << 20), grpc.WithWriteBufferSize(1 << 20),
	}
}

// Start runs a plugin's command and waits for its handshake.
func Start(ctx context.Context, command []string) (_ *Process, err error) {
	p := &Process{child: &child{cmd: exec.Command(command[0], command[1:]...), exited: make(chan struct{})}}
	if p.patience, err = patience(); err != nil {
		return nil, err
	}
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{serviceName: &service{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, asked *exec.Cmd, sockets string) (runner.Runner, error) {
			cmd := p.child.cmd
			p.child.sockets = sockets
			// Huge pages spare a plugin most of its page faults. The user's own setting comes later, and wins.
			cmd.Env = append([]string{"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"}, asked.Env...)
			// Python then holds back an early print until its SDK has set standard output aside.
			cmd.Env = append(cmd.Env, "PYTHONUNBUFFERED=")
			if shared().region != nil {
				cmd.ExtraFiles = []*os.File{shared().file}
				cmd.Env = append(cmd.Env, sharedVariable+"=1")
			}
			return p.child, nil
		},
		StartTimeout: math.MaxInt64, // it is watched
		Logger:       hclog.NewNullLogger(),
		Stderr:       &p.output,
		SyncStdout:   &p.output,
		SyncStderr:   &p.output,
		GRPCDialOptions: append(dialOptions(), grpc.WithUnaryInterceptor(
			func(
				ctx context.Context, method string, in, out any,
				conn *grpc.ClientConn, call grpc.UnaryInvoker, options ...grpc.CallOption,
			) error {
				defer p.watch(true)()
				return call(ctx, method, in, out, conn, options...)
			})),
	})
	defer context.AfterFunc(ctx, p.child.kill)()
	defer p.watch(true)()
	var dispensed any
	protocol, err := p.client.Client()
	if err == nil {
		dispensed, err = protocol.Dispense(serviceName)
	}
	if err != nil {
		return nil, errors.Join(p.Close(), p.explainStart(ctx, err))
	}
	p.rpc = dispensed.(pb.PluginClient)
	return p, nil
}

// Close ends the process, with any that it started, and removes its socket.
func (p *Process) Close() error {
	if p.child == nil {
		return errors.Join(p.conn.Close(), p.lock.Unlock())
	}
	closePipes := func() { _, _ = p.child.stdout.Close(), p.child.stderr.Close() }
	defer time.AfterFunc(3*time.Second, func() { p.child.kill(); closePipes() }).Stop() // if it does not end when asked
	p.client.Kill()
	closePipes()
	shared().takeBack(p.abandoned...)
	p.abandoned = nil
	return os.RemoveAll(p.child.sockets)
}

// Err returns why the process has ended, or nil while it runs.
func (p *Process) Err() error {
	if p.child == nil || !p.child.hasExited() {
		return nil
	}
	for i := 0; i < 100 && !p.client.Exited(); i++ { // until its last output has been read
		time.Sleep(10 * time.Millisecond)
	}
	if what := p.hung.Load(); what != nil {
		return fmt.Errorf("%s%s", *what, &p.output)
	}
	return fmt.Errorf("its process died (%s)%s", p.child.cmd.ProcessState, &p.output)
}

var otherProtocol = regexp.MustCompile(`(?i)^incompatible API version.*?version: (\d+)`)

func (p *Process) explainStart(ctx context.Context, err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	printed, stray := strings.CutPrefix(first, "Unrecognized remote plugin message: ")
	switch version := otherProtocol.FindStringSubmatch(first); {
	case ctx.Err() != nil:
		return ctx.Err()
	case p.hung.Load() != nil:
		return p.Err()
	case version != nil:
		return fmt.Errorf("it speaks version %s of the plugin protocol, and this Evoke speaks version %d; "+
			"build it with this Evoke's SDK, or use the Evoke that it was made for",
			version[1], handshake.ProtocolVersion)
	case stray && printed != "":
		return fmt.Errorf("it printed %q before its handshake; until it serves, "+
			"a plugin must write to standard error only%s", printed, &p.output)
	case stray || strings.Contains(first, "exited before"):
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
		return errors.New("more than 2 GiB would have to cross to its process at once; " +
			"use fewer or narrower features, or less text")
	case p.child != nil && status.Code(err) != codes.Unimplemented:
		select {
		case <-p.child.exited:
			return p.Err()
		case <-time.After(2 * time.Second):
		}
	}
	return fmt.Errorf("its process does not answer: %s%s", status.Convert(err).Message(), &p.output)
}

// Output returns the end of what the plugin has printed, as the end of an error message.
func (p *Process) Output() string {
	time.Sleep(50 * time.Millisecond) // it travels apart from the answers
	return p.output.String()
}

// A tail keeps the end of what a plugin has printed.
type tail struct {
	mu     sync.Mutex
	text   []byte
	writes atomic.Int64
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 4096
	t.writes.Add(1)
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
