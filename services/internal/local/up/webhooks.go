package up

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"

	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// placeWebhooks chooses where the converter listens, and returns the address by which the API server finds it.
func (r *run) placeWebhooks(ctx context.Context, apiServer string) (registration.Address, error) {
	host, port, _ := net.SplitHostPort(r.stack.Address(stack.PortWebhook))
	if r.Kubeconfig != "" {
		host = r.WebhookHost
	}
	if host == "" {
		var err error
		host, err = addressTowards(ctx, apiServer)
		if err != nil {
			return registration.Address{},
				fmt.Errorf("find this host's address on the route to %s (%w); pass it as --webhook-host", apiServer, err)
		}
	}
	r.webhookListen = net.JoinHostPort(host, port)
	if probe, err := net.Listen("tcp", net.JoinHostPort(host, "0")); err == nil {
		_ = probe.Close()
	} else { // The host is a name that only the cluster knows, such as host.docker.internal.
		r.webhookListen = ":" + port
	}
	return r.stack.Converter(net.JoinHostPort(host, port)), nil
}

// addressTowards returns this host's address on the route to a server. It dials UDP, which sends nothing.
func addressTowards(ctx context.Context, server string) (string, error) {
	u, err := url.Parse(server)
	if err != nil {
		return "", err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "udp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443")))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	host, _, err := net.SplitHostPort(conn.LocalAddr().String())
	return host, err
}
