package cluster

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	base := &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{
		Storage:     &v1beta2.StorageTier{},
		Replication: &v1beta2.Replication{ZoneRedundancyMode: v1beta2.ZoneRedundancyAtLeast},
	}}
	templateReaders := []string{"adapter/internal/cluster:observeRemotes", "adapter/internal/cluster:peersOf"}
	fieldtest.Kind[v1beta2.GarageCluster]{
		Bases: []*v1beta2.GarageCluster{base},
		Outcome: func(c *v1beta2.GarageCluster) any {
			p, _ := look()
			p.cluster, p.live = c, &kube.Live[v1beta2.GarageCluster]{Object: c}
			return []any{p.wantedVariables(), p.redundancy()}
		},
		Only:   fieldtest.AdapterClusterFields,
		Faults: validate.Cluster, Warnings: validate.ClusterWarnings,
		CalledOut: []string{"spec.remoteClusters.defaultCapacity"},
		ReadBy: map[string][]string{
			"spec.layoutManagement.autoApply": {"adapter/internal/cluster:plan"},
			"spec.connectTo": {
				"adapter/internal/connection:target", "adapter/internal/connection:behindHandle",
			},
			"spec.remoteClusters": {
				"adapter/internal/cluster:observeRemotes", "adapter/internal/cluster:remoteStatus",
			},
			"spec.remoteClusters.connection": {
				"adapter/internal/cluster:observeRemotes", "adapter/internal/connection:Remote",
			},
			"spec.remoteClusters.connection.storageRpcEndpointTemplate": templateReaders,
			"spec.remoteClusters.connection.gatewayRpcEndpointTemplate": templateReaders,
		},
	}.Check(t)

	fieldtest.Kind[v1beta1.GarageNode]{
		Bases: []*v1beta1.GarageNode{{}},
		Outcome: func(n *v1beta1.GarageNode) any {
			p, _ := look()
			m := &member{node: n}
			return []any{p.wantedRole(m), m.address()}
		},
		Only:   fieldtest.AdapterNodeFields,
		Faults: validate.Node, Warnings: validate.NodeWarnings,
		CalledOut: []string{"spec.external.remoteClusterRef"},
		ReadBy: map[string][]string{
			"spec.nodeId":   {"adapter/internal/cluster:loadMembers", "api/garage/v1beta1:PinnedID"},
			"spec.zone":     {"adapter/internal/cluster:zoneOf"},
			"spec.zoneFrom": {"adapter/internal/cluster:zoneOf"},
		},
	}.Check(t)
}
