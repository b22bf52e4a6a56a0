package garage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/internal/model/layout"
)

// Health returns the cluster's health. It answers with no layout too.
func (c *Client) Health(ctx context.Context) (*layout.Health, error) {
	return get[*layout.Health](ctx, c, "GetClusterHealth", nil)
}

// Status returns the known nodes. Nothing marks the one that answers: Self does that.
func (c *Client) Status(ctx context.Context) (*layout.Status, error) {
	status, err := get[*layout.Status](ctx, c, "GetClusterStatus", nil)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(status.Nodes, func(a, b layout.Node) int { return strings.Compare(a.ID, b.ID) })
	return status, nil
}

// Connect has the answering node dial peers, each given as id@host:port. It returns one result for each, in order,
// nil for a peer that is now connected, or already was at whatever address.
func (c *Client) Connect(ctx context.Context, peers ...string) ([]error, error) {
	const call = "ConnectClusterNodes"
	replies, err := post[[]struct {
		Success bool
		Error   string
	}](ctx, c, call, nil, peers)
	if err != nil {
		return nil, err
	}
	if len(replies) != len(peers) {
		return nil, notGarage(call)
	}
	results := make([]error, len(peers))
	for i, reply := range replies {
		if !reply.Success {
			results[i] = fmt.Errorf("connect to %s: %s", peers[i], strings.Join(strings.Fields(reply.Error), " "))
		}
	}
	return results, nil
}
