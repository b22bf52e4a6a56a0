package garage

import (
	"context"
	"net/http"

	"github.com/pitcrew/pitcrew/services/internal/model/layout"
)

// Workers lists the workers of the given nodes.
func (c *Client) Workers(ctx context.Context, node string) (PerNode[[]layout.Worker], error) {
	return onNodes[[]layout.Worker](ctx, c, http.MethodPost, "ListWorkers", node, struct{}{})
}

// WorkerVariables returns every worker setting of the given nodes.
func (c *Client) WorkerVariables(ctx context.Context, node string) (PerNode[map[string]string], error) {
	return onNodes[map[string]string](ctx, c, http.MethodPost, "GetWorkerVariable", node, struct{}{})
}

// SetWorkerVariable changes a worker setting on the given nodes. The value survives a restart.
func (c *Client) SetWorkerVariable(ctx context.Context, node, name, value string) error {
	return c.runOnNodes(ctx, "SetWorkerVariable", node, struct {
		Variable string `json:"variable"`
		Value    string `json:"value"`
	}{name, value})
}
