package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

// AttachVariable lists, as NAME=SOCKET parted like PATH, the plugins that are running by themselves.
const AttachVariable = "EVOKE_ATTACH"

// Attached returns the sockets of that list, by name.
func Attached() (map[string]string, error) {
	sockets := map[string]string{}
	for _, entry := range filepath.SplitList(os.Getenv(AttachVariable)) {
		name, socket, ok := strings.Cut(entry, "=")
		if !ok {
			return nil, fmt.Errorf("%s has %q; want NAME=SOCKET, as the plugin prints when it is run with --debug",
				AttachVariable, entry)
		}
		sockets[name] = socket
	}
	return sockets, nil
}

// Attach connects to a plugin that is running by itself. It may then take any time to
// answer, and Close leaves it running.
func Attach(socket string) (*Process, error) {
	probe, err := net.Dial("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("nothing answers at %s; run the plugin with --debug, or unset %s", socket,
			AttachVariable)
	}
	_ = probe.Close()
	p := &Process{lock: flock.New(socket + ".lock")}
	if free, err := p.lock.TryLock(); err != nil || !free {
		const busy = "it is attached, and so serves only one component of one command at a time"
		return nil, errors.Join(errors.New(busy), err)
	}
	p.conn, err = grpc.NewClient("unix:"+socket, append(dialOptions(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage), grpc.MaxCallSendMsgSize(maxMessage)))...)
	if err != nil {
		return nil, errors.Join(err, p.lock.Unlock())
	}
	p.rpc = pb.NewPluginClient(p.conn)
	return p, nil
}

// ServeAlone answers any host that attaches, from a socket in dir, until it is interrupted.
func ServeAlone(p core.Plugin, dir string) error {
	name := p.Describe().Name
	socket := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700), os.RemoveAll(socket)); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	g := newServer(nil)
	pb.RegisterPluginServer(g, &server{plugin: p})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, g.Stop)
	fmt.Fprintf(os.Stderr, "%s is waiting. In the shell where you run evoke:\n  export %s='%s=%s'\n", name,
		AttachVariable, name, socket)
	return g.Serve(listener)
}
