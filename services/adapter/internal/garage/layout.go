package garage

import (
	"context"

	"github.com/pitcrew/pitcrew/services/internal/model/layout"
)

// Layout returns the answering node's copy of the layout.
func (c *Client) Layout(ctx context.Context) (*layout.Layout, error) {
	return get[*layout.Layout](ctx, c, "GetClusterLayout", nil)
}

// LayoutHistory returns the answering node's copy of the layout history.
func (c *Client) LayoutHistory(ctx context.Context) (*layout.History, error) {
	return get[*layout.History](ctx, c, "GetClusterLayoutHistory", nil)
}

// StageLayout adds to the staged changes. Nil parameters are left as they are. It may be repeated.
func (c *Client) StageLayout(ctx context.Context, roles []layout.RoleChange, parameters *layout.Parameters) (*layout.Layout, error) {
	return post[*layout.Layout](ctx, c, "UpdateClusterLayout", nil, struct {
		Roles      []layout.RoleChange `json:"roles,omitempty"`
		Parameters *layout.Parameters  `json:"parameters,omitempty"`
	}{roles, parameters})
}

// ApplyLayout commits everything that is staged, by anyone, as version, which must be the next one. A refusal
// (ErrLayoutStale, ErrTooFewNodes, ErrTooFewZones) leaves the staged changes in place.
func (c *Client) ApplyLayout(ctx context.Context, version int64) (*layout.Layout, error) {
	const call = "ApplyClusterLayout"
	reply, err := post[struct{ Layout *layout.Layout }](ctx, c, call, nil, struct {
		Version int64 `json:"version"`
	}{version})
	if err == nil && reply.Layout == nil {
		err = notGarage(call)
	}
	return reply.Layout, err
}

// RevertLayout drops everything that is staged, by anyone.
func (c *Client) RevertLayout(ctx context.Context) (*layout.Layout, error) {
	return post[*layout.Layout](ctx, c, "RevertClusterLayout", nil, nil)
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
