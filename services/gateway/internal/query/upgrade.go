package query

import (
	"context"
	"errors"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
)

// GetUpgradeReadiness implements the RPC.
func (s *Service) GetUpgradeReadiness(
	context.Context, requestOf[pb.GetUpgradeReadinessRequest],
) (responseOf[pb.GetUpgradeReadinessResponse], error) {
	freshness, err := s.freshness(catalog.Cluster.Type, catalog.Node.Type, catalog.StorageVersion.Type,
		catalog.StorageReport.Type, catalog.UpgradeCondition.Type, catalog.OperatorCondition.Type)
	if err != nil {
		return nil, err
	}
	if freshness.GetStale() { // Users act on "safe", so it never rests on stale data.
		return nil, connect.NewError(connect.CodeUnavailable, errors.New(freshness.GetMessage()))
	}
	return reply(&pb.GetUpgradeReadinessResponse{
		Readiness: readiness.Decide(s.upgrade.Facts()), Freshness: freshness,
	}, nil)
}
