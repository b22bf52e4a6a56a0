package adapter

import (
	"context"
	"fmt"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
)

// singleNodeCapacity limits nothing, because a capacity is only a node's weight among the other nodes.
const singleNodeCapacity = 1 << 40

// Prepare checks that a Garage answers to the token, and returns its node ids. With firstLayout it
// also gives a lone node that has never had a layout its role. It may be repeated.
func Prepare(ctx context.Context, adminURL, token string, firstLayout bool) (nodeIDs []string, err error) {
	http := connection.NewHTTP()
	defer http.CloseIdleConnections()
	client := garage.New(garage.Config{Endpoint: adminURL, Token: token, HTTP: http}).Needing(garage.BucketCalls)
	status, err := client.Status(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot use the Garage at %s: %w", adminURL, connection.Explain(err))
	}
	for _, node := range status.Nodes {
		nodeIDs = append(nodeIDs, node.ID)
	}
	if !firstLayout || status.LayoutVersion > 0 || len(nodeIDs) > 1 {
		return nodeIDs, nil
	}
	role := layout.Role{ID: nodeIDs[0], Zone: "local", Capacity: new(int64(singleNodeCapacity)), Tags: []string{}}
	_, err = client.StageLayout(ctx, []layout.RoleChange{{Role: role}}, nil)
	if err == nil {
		_, err = client.ApplyLayout(ctx, 1)
	}
	if err != nil {
		return nil, fmt.Errorf("give Garage its first layout: %w", err)
	}
	return nodeIDs, nil
}
