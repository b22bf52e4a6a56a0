package garage

import (
	"context"
	"encoding/json"
	"slices"
)

// Layout is the current assignment of roles, with the changes staged for the next. There is one staging area for the
// whole cluster, shared with whoever else administers it.
type Layout struct {
	Version          int64        `json:"version"`
	Roles            []Role       `json:"roles"`
	Parameters       Parameters   `json:"parameters"`
	PartitionSize    int64        `json:"partitionSize"`
	StagedRoles      []RoleChange `json:"stagedRoleChanges"`
	StagedParameters *Parameters  `json:"stagedParameters"`
}

func (l *Layout) wellFormed() bool { return l.Roles != nil }

// Role returns the current role of a node, or nil.
func (l *Layout) Role(id string) *Role {
	if i := slices.IndexFunc(l.Roles, func(r Role) bool { return r.ID == id }); i >= 0 {
		return &l.Roles[i]
	}
	return nil
}

// Role is a node's place in the layout.
type Role struct {
	ID   string `json:"id"`
	Zone string `json:"zone"`
	// Capacity is in bytes, at least 1024. Nil makes a gateway.
	Capacity *int64   `json:"capacity"`
	Tags     []string `json:"tags"`
	// StoredPartitions is reported by Garage and never sent.
	StoredPartitions int `json:"storedPartitions"`
}

// Stores reports whether the role holds data. A nil role holds none.
func (r *Role) Stores() bool { return r != nil && r.Capacity != nil }

// RoleChange gives the node Role.ID that role, or with Remove takes its role away.
type RoleChange struct {
	Role
	Remove bool `json:"remove"`
}

// MarshalJSON writes whichever of Garage's two shapes applies.
func (c RoleChange) MarshalJSON() ([]byte, error) {
	if c.Remove {
		return json.Marshal(struct {
			ID     string `json:"id"`
			Remove bool   `json:"remove"`
		}{c.ID, true})
	}
	return json.Marshal(struct {
		ID       string   `json:"id"`
		Zone     string   `json:"zone"`
		Capacity *int64   `json:"capacity"`
		Tags     []string `json:"tags"`
	}{c.ID, c.Zone, c.Capacity, append([]string{}, c.Tags...)})
}

// Parameters steer how partitions are assigned.
type Parameters struct {
	ZoneRedundancy ZoneRedundancy `json:"zoneRedundancy"`
}

// ZoneRedundancy is the least number of zones that hold each partition. Zero means as many as possible.
type ZoneRedundancy int

type atLeast struct {
	AtLeast int `json:"atLeast"`
}

// MarshalJSON writes "maximum" or {"atLeast": n}.
func (z ZoneRedundancy) MarshalJSON() ([]byte, error) {
	if z == 0 {
		return json.Marshal("maximum")
	}
	return json.Marshal(atLeast{int(z)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (z *ZoneRedundancy) UnmarshalJSON(data []byte) error {
	var least atLeast
	if string(data) != `"maximum"` {
		if err := json.Unmarshal(data, &least); err != nil {
			return err
		}
	}
	*z = ZoneRedundancy(least.AtLeast)
	return nil
}

// History says how far metadata has moved to the current layout version. It says nothing about blocks.
type History struct {
	CurrentVersion int64           `json:"currentVersion"`
	MinAck         int64           `json:"minAck"`
	Versions       []LayoutVersion `json:"versions"`
	// Trackers is by node id, and nil unless a version is draining.
	Trackers map[string]Tracker `json:"updateTrackers"`
}

func (h *History) wellFormed() bool { return h.Versions != nil }

// LayoutVersion is one entry of the history. Status is Current, Draining or Historical.
type LayoutVersion struct {
	Version      int64  `json:"version"`
	Status       string `json:"status"`
	StorageNodes int    `json:"storageNodes"`
	GatewayNodes int    `json:"gatewayNodes"`
}

// Tracker holds the newest layout versions that a node has seen, has synced, and knows everyone to have synced.
type Tracker struct {
	Ack     int64 `json:"ack"`
	Sync    int64 `json:"sync"`
	SyncAck int64 `json:"syncAck"`
}

// Layout returns the answering node's copy of the layout.
func (c *Client) Layout(ctx context.Context) (*Layout, error) {
	return get[*Layout](ctx, c, "GetClusterLayout", nil)
}

// LayoutHistory returns the answering node's copy of the layout history.
func (c *Client) LayoutHistory(ctx context.Context) (*History, error) {
	return get[*History](ctx, c, "GetClusterLayoutHistory", nil)
}

// StageLayout adds to the staged changes. Nil parameters are left as they are. It may be repeated.
func (c *Client) StageLayout(ctx context.Context, roles []RoleChange, parameters *Parameters) (*Layout, error) {
	return post[*Layout](ctx, c, "UpdateClusterLayout", nil, struct {
		Roles      []RoleChange `json:"roles,omitempty"`
		Parameters *Parameters  `json:"parameters,omitempty"`
	}{roles, parameters})
}

// ApplyLayout commits everything that is staged, by anyone, as version, which must be the next one. A refusal
// (ErrLayoutStale, ErrTooFewNodes, ErrTooFewZones) leaves the staged changes in place.
func (c *Client) ApplyLayout(ctx context.Context, version int64) (*Layout, error) {
	const call = "ApplyClusterLayout"
	reply, err := post[struct{ Layout *Layout }](ctx, c, call, nil, struct {
		Version int64 `json:"version"`
	}{version})
	if err == nil && reply.Layout == nil {
		err = notGarage(call)
	}
	return reply.Layout, err
}

// RevertLayout drops everything that is staged, by anyone.
func (c *Client) RevertLayout(ctx context.Context) (*Layout, error) {
	return post[*Layout](ctx, c, "RevertClusterLayout", nil, nil)
}

// SkipDeadNodes stops waiting for nodes that are down to acknowledge version. With allowMissingData it also stops
// waiting for their metadata, which is lost if no other node has it. It returns ErrInvalid if no version is draining.
func (c *Client) SkipDeadNodes(ctx context.Context, version int64, allowMissingData bool) error {
	_, err := post[struct{}](ctx, c, "ClusterLayoutSkipDeadNodes", nil, struct {
		Version          int64 `json:"version"`
		AllowMissingData bool  `json:"allowMissingData"`
	}{version, allowMissingData})
	return err
}
