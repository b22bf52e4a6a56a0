package e2e

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/require"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/gen/pitcrew/v1/pitcrewv1connect"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// BenchmarkStalledWatches fills the gateway's 512 watches with clients that have stopped reading, but for one.
func BenchmarkStalledWatches(b *testing.B) {
	const stalled, edits = 511, 80
	w := rig.NewWorld(b)
	w.Start(b, "watcher")
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2"} {
		w.Start(b, "gateway")
		s := w.Space(b)
		open := func() *connect.ServerStreamForClient[pb.WatchResponse] {
			api := pitcrewv1connect.NewQueryServiceClient(clientOfItsOwn(b, protocol), w.URL(stack.PortGateway),
				connect.WithProtoJSON(), connect.WithAcceptCompression("gzip", nil, nil))
			stream, err := api.Watch(b.Context(),
				connect.NewRequest(&pb.WatchRequest{Kinds: []string{"gb"}, Namespace: s.Name, IncludeObjects: true}))
			require.NoError(b, err)
			watchUntil(b, stream, "SYNCED")
			return stream
		}
		for range stalled {
			open()
		}
		reading := open()
		var slowest float64
		for version := range edits {
			inflate(s, "big", version)
			slowest = max(slowest, rig.Took(func() { watchUntil(b, reading, "CHANGE big") }))
		}
		what := fmt.Sprintf("%d stalled watches, %s: ", stalled, protocol)
		rig.Report(b, rig.Figure{
			What:  what + "the gateway's peak resident memory",
			Value: rig.MemoryMiB(b, w.Process("gateway").PID(), "VmHWM"), Unit: "MiB", Target: rig.AtMost(256),
		})
		rig.Report(b, rig.Figure{What: what + "the longest wait of one that reads", Value: slowest, Unit: "s"})
		w.Kill(b, "gateway")
	}
}

// clientOfItsOwn returns a client that shares no connection, and that takes in little while it is not read.
func clientOfItsOwn(b *testing.B, protocol string) *http.Client {
	const buffer = 64 << 10
	transport := &http.Transport{
		Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: buffer},
		Dial: func(network, address string) (net.Conn, error) {
			conn, err := net.Dial(network, address)
			if err != nil {
				return nil, err
			}
			return conn, conn.(*net.TCPConn).SetReadBuffer(4 * buffer)
		},
	}
	transport.Protocols.SetHTTP1(protocol == "HTTP/1.1")
	transport.Protocols.SetUnencryptedHTTP2(protocol == "HTTP/2")
	b.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}
