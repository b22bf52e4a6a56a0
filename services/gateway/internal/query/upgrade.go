package query

import (
	"context"
	"errors"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/readiness"
	"github.com/pitcrew/pitcrew/services/internal/view"
)

type upgradeTables struct {
	blockers []*view.Table[[]readiness.Blocker]
	own, olm *view.Table[*readiness.Gate]
}

func newUpgradeTables(v *view.View) upgradeTables {
	return upgradeTables{
		blockers: []*view.Table[[]readiness.Blocker]{
			view.Of(v, kinds.Cluster, readiness.OfCluster), view.Of(v, kinds.Node, readiness.OfNode),
			view.Of(v, kinds.StorageVersion, readiness.OfStorageVersion), view.Of(v, kinds.StorageReport, readiness.OfStorageReport),
		},
		own: view.Of(v, kinds.UpgradeCondition, readiness.OfUpgradeCondition), olm: view.Of(v, kinds.OperatorCondition, readiness.OfOperatorCondition),
	}
}

// GetUpgradeReadiness implements the RPC.
func (s *Service) GetUpgradeReadiness(context.Context, *connect.Request[pb.GetUpgradeReadinessRequest]) (*connect.Response[pb.GetUpgradeReadinessResponse], error) {
	freshness, err := s.freshness(kinds.Cluster.Type, kinds.Node.Type, kinds.StorageVersion.Type, kinds.StorageReport.Type, kinds.UpgradeCondition.Type, kinds.OperatorCondition.Type)
	if err != nil {
		return nil, err
	}
	if freshness.GetStale() { // "Safe" is acted on, so it is never said on old news.
		return nil, connect.NewError(connect.CodeUnavailable, errors.New(freshness.GetMessage()))
	}
	facts := readiness.Facts{APIServersKnown: s.view.Standing(kinds.StorageVersion.Kind).Served}
	for _, table := range s.upgrade.blockers {
		for _, e := range table.All() {
			facts.Blockers = append(facts.Blockers, e.Facts...)
		}
	}
	if own := s.upgrade.own.Get(kube.Ref{Name: "pitcrew"}); own != nil {
		facts.Gate = own.Facts
	}
	if gate := facts.Gate; gate != nil && gate.DefersTo != (kube.Ref{}) {
		if facts.Gate = nil; s.upgrade.olm.Get(gate.DefersTo) != nil {
			facts.Gate = s.upgrade.olm.Get(gate.DefersTo).Facts
		}
	}
	return reply(&pb.GetUpgradeReadinessResponse{Readiness: readiness.Decide(facts), Freshness: freshness}, nil)
}
