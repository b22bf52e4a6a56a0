package stack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/server/v3/embed"
)

// Etcd is an etcd server in this process. Both its ports ask for a client certificate.
type Etcd struct {
	etcd *embed.Etcd
	stop sync.Once
}

// StartEtcd returns once etcd serves.
func (s *Stack) StartEtcd(ctx context.Context) (*Etcd, error) {
	config := embed.NewConfig()
	config.Dir = s.Path("data", "etcd")
	config.LogLevel, config.LogOutputs = "warn", []string{s.Path("logs", "etcd.log")}
	client, peer := []url.URL{{Scheme: "https", Host: s.Address(PortEtcd)}},
		[]url.URL{{Scheme: "https", Host: s.Address(PortEtcdPeer)}}
	config.ListenClientUrls, config.AdvertiseClientUrls = client, client
	config.ListenPeerUrls, config.AdvertisePeerUrls = peer, peer
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.TickMs, config.ElectionMs = 50, 250 // A lone member waits out one election at each start.
	config.ClientTLSInfo = transport.TLSInfo{
		CertFile: s.Path("credentials", "etcd", "tls.crt"), KeyFile: s.Path("credentials", "etcd", "tls.key"),
		TrustedCAFile: s.Path("credentials", "etcd", "ca.crt"), ClientCertAuth: true,
	}
	config.PeerTLSInfo = config.ClientTLSInfo
	embedded, err := embed.StartEtcd(config)
	if err != nil {
		return nil, fmt.Errorf("start etcd: %w", err)
	}
	part := &Etcd{etcd: embedded}
	return part, await(ctx, "etcd", part, func(ctx context.Context) error {
		select {
		case <-embedded.Server.ReadyNotify():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// Stop implements [Part].
func (e *Etcd) Stop() { e.stop.Do(e.etcd.Close) }

// Wait implements [Part].
func (e *Etcd) Wait() error {
	<-e.etcd.Server.StopNotify()
	return errors.New("etcd stopped; see logs/etcd.log in the state directory")
}
