package layout

import (
	"encoding/json"
	"slices"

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

// WellFormed tells Garage's answer from an empty object.
func (h *Health) WellFormed() bool { return h.Status != "" }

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

// WellFormed tells Garage's answer from an empty object.
func (s *Status) WellFormed() bool { return len(s.Nodes) > 0 }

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

// NodeInfo describes a Garage process.
type NodeInfo struct {
	NodeID string `json:"nodeId"`
	// GarageVersion is free text, a git hash in some builds.
	GarageVersion string `json:"garageVersion"`
	// GarageFeatures are build options, not API features.
	GarageFeatures []string `json:"garageFeatures"`
	RustVersion    string   `json:"rustVersion"`
	DBEngine       string   `json:"dbEngine"`
}

// Connected counts the nodes that are up.
func (s *Status) Connected() (count int) {
	for _, node := range s.Nodes {
		if node.IsUp {
			count++
		}
	}
	return count
}
