package query

import (
	"context"
	"errors"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/readiness"
)

// GetUpgradeReadiness implements the RPC.
func (s *Service) GetUpgradeReadiness(context.Context, *connect.Request[pb.GetUpgradeReadinessRequest]) (*connect.Response[pb.GetUpgradeReadinessResponse], error) {
	freshness, err := s.freshness(kinds.Cluster.Type, kinds.Node.Type, kinds.StorageVersion.Type, kinds.StorageReport.Type, kinds.UpgradeCondition.Type, kinds.OperatorCondition.Type)
	if err != nil {
		return nil, err
	}
	if freshness.GetStale() { // "Safe" is acted on, so it is never said on old news.
		return nil, connect.NewError(connect.CodeUnavailable, errors.New(freshness.GetMessage()))
	}
	return reply(&pb.GetUpgradeReadinessResponse{Readiness: readiness.Decide(s.upgrade.Facts()), Freshness: freshness}, nil)
}
