package wire

import (
	"context"
	"math"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/evoke-nlp/evoke/internal/wire/pb"
)

var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  1,
	MagicCookieKey:   "EVOKE_PLUGIN",
	MagicCookieValue: "event-detection",
}

const (
	serviceName = "component"
	// maxMessage is the most that gRPC allows; its default of 4 MiB is less than a batch.
	maxMessage = math.MaxInt32
	// window lets a large tensor cross without waiting for flow control.
	window = 32 << 20
)

// service is the one kind of go-plugin plugin that Evoke has.
type service struct {
	plugin.NetRPCUnsupportedPlugin
	server pb.PluginServer
}

func (s *service) GRPCServer(_ *plugin.GRPCBroker, g *grpc.Server) error {
	pb.RegisterPluginServer(g, s.server)
	return nil
}

func (*service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return pb.NewPluginClient(conn), nil
}
