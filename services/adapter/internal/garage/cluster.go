package garage

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// The values of Health.Status.
const (
	Healthy     = "healthy"
	Degraded    = "degraded"
	Unavailable = "unavailable"
)

// Health is one node's opinion of the cluster. It lags a crash by seconds, and ignores gateways.
type Health struct {
	Status           string `json:"status"`
	KnownNodes       int    `json:"knownNodes"`
	ConnectedNodes   int    `json:"connectedNodes"`
	StorageNodes     int    `json:"storageNodes"`
	StorageNodesUp   int    `json:"storageNodesUp"`
	Partitions       int    `json:"partitions"`
	PartitionsQuorum int    `json:"partitionsQuorum"`
	PartitionsAllOK  int    `json:"partitionsAllOk"`
}

// Reported returns the health as a cluster's status shows it.
func (h *Health) Reported() *v1beta2.Health {
	return &v1beta2.Health{
		Status: h.Status, Healthy: h.Status == Healthy, Available: h.Status != Unavailable,
		KnownNodes: h.KnownNodes, ConnectedNodes: h.ConnectedNodes, StorageNodes: h.StorageNodes,
		StorageNodesOK: h.StorageNodesUp,
		Partitions:     h.Partitions, PartitionsQuorum: h.PartitionsQuorum, PartitionsAllOK: h.PartitionsAllOK,
	}
}

func (h *Health) wellFormed() bool { return h.Status != "" }

// UnmarshalJSON also reads storageNodesOk, Garage 2.0's name for storageNodesUp.
func (h *Health) UnmarshalJSON(data []byte) error {
	type plain Health
	reply := struct {
		*plain
		StorageNodesOK int `json:"storageNodesOk"`
	}{plain: (*plain)(h)}
	err := json.Unmarshal(data, &reply)
	h.StorageNodesUp = max(h.StorageNodesUp, reply.StorageNodesOK)
	return err
}

// Status lists the nodes that the answering node knows, sorted by id.
type Status struct {
	LayoutVersion int64  `json:"layoutVersion"`
	Nodes         []Node `json:"nodes"`
}

func (s *Status) wellFormed() bool { return len(s.Nodes) > 0 }

// Node returns the node with that id, or the zero Node, which is down and has no role.
func (s *Status) Node(id string) Node {
	if i := slices.IndexFunc(s.Nodes, func(n Node) bool { return n.ID == id }); i >= 0 {
		return s.Nodes[i]
	}
	return Node{}
}

// Node is a member of the cluster. Most fields are empty while it is down.
type Node struct {
	ID              string `json:"id"`
	GarageVersion   string `json:"garageVersion"`
	Addr            string `json:"addr"`
	Hostname        string `json:"hostname"`
	IsUp            bool   `json:"isUp"`
	LastSeenSecsAgo *int64 `json:"lastSeenSecsAgo"`
	// Role is its role in the current layout, without ID. Nil means none.
	Role *Role `json:"role"`
	// Draining means that only an older layout version, still in use, gives it a role. It says nothing about blocks.
	Draining          bool   `json:"draining"`
	DataPartition     *Space `json:"dataPartition"`
	MetadataPartition *Space `json:"metadataPartition"`
}

// Space describes a file system, in bytes.
type Space struct {
	Available int64 `json:"available"`
	Total     int64 `json:"total"`
}

// Health returns the cluster's health. It answers with no layout too.
func (c *Client) Health(ctx context.Context) (*Health, error) {
	return get[*Health](ctx, c, "GetClusterHealth", nil)
}

// Status returns the known nodes. Nothing marks the one that answers: Self does that.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	status, err := get[*Status](ctx, c, "GetClusterStatus", nil)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(status.Nodes, func(a, b Node) int { return strings.Compare(a.ID, b.ID) })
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
