package wire

import (
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/evoke-nlp/evoke/core"
)

// Hosted reports whether a host started this process.
func Hosted() bool { return os.Getenv(handshake.MagicCookieKey) == handshake.MagicCookieValue }

// Serve answers the host that started this process, until the host is done or gone.
func Serve(p core.Plugin) {
	host, s := os.Getppid(), &server{plugin: p}
	if os.Getenv(sharedVariable) != "" {
		f := os.NewFile(3, "shared memory")
		// A script in between may have used the number.
		if info, err := f.Stat(); err == nil && info.Size() == 4*slotFloats*slots {
			s.region = mapRegion(f)
			_ = f.Close() // the mapping stays
		}
		defer runtime.KeepAlive(f)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{serviceName: &service{server: s}},
		Logger:          hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			g := newServer(options)
			go exitWithout(host, g)
			return g
		},
	})
	if os.Getppid() != host {
		select {} // until exitWithout has cleaned up
	}
}

func newServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(maxMessage), grpc.ForceServerCodecV2(codec{}),
		grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window),
		grpc.ReadBufferSize(1<<20), grpc.WriteBufferSize(1<<20))...)
}

// exitWithout ends this process once its parent is no longer the host. A host that
// is killed outright cannot stop its plugins itself.
func exitWithout(host int, g *grpc.Server) {
	const pause = 100 * time.Millisecond
	for os.Getppid() == host {
		time.Sleep(pause)
	}
	go g.Stop() // removes the socket, and cancels any call with its installer or compiler
	time.Sleep(pause)
	_ = os.Remove(os.Getenv(plugin.EnvUnixSocketDir))
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // its process group
	os.Exit(1)
}
