package garage

import (
	"context"
	"net/http"
)

// BlockError is a block that a node has failed to fetch or offload.
type BlockError struct {
	BlockHash      string `json:"blockHash"`
	Refcount       int64  `json:"refcount"`
	ErrorCount     int64  `json:"errorCount"`
	LastTrySecsAgo int64  `json:"lastTrySecsAgo"`
	NextTryInSecs  int64  `json:"nextTryInSecs"`
}

// BlockErrors lists the blocks that the given nodes have failed to resync.
func (c *Client) BlockErrors(ctx context.Context, node string) (PerNode[[]BlockError], error) {
	return onNodes[[]BlockError](ctx, c, http.MethodGet, "ListBlockErrors", node, nil)
}

// RetryAllBlocks has the given nodes try every failed block now. A repair skips blocks that are backing off.
func (c *Client) RetryAllBlocks(ctx context.Context, node string) error {
	return c.runOnNodes(ctx, "RetryBlockResync", node, struct {
		All bool `json:"all"`
	}{true})
}

// RetryBlocks has the given nodes try those failed blocks now. A node on which one has not failed refuses.
func (c *Client) RetryBlocks(ctx context.Context, node string, hashes []string) error {
	return c.runOnNodes(ctx, "RetryBlockResync", node, struct {
		BlockHashes []string `json:"blockHashes"`
	}{hashes})
}

// PurgeBlocks deletes for good every object and upload that uses one of those blocks.
func (c *Client) PurgeBlocks(ctx context.Context, node string, hashes []string) error {
	return c.runOnNodes(ctx, "PurgeBlocks", node, hashes)
}
