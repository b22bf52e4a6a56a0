package cluster

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	base := &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{
		Storage:     &v1beta2.StorageTier{},
		Replication: &v1beta2.Replication{ZoneRedundancyMode: v1beta2.ZoneRedundancyAtLeast},
	}}
	templateReaders := []string{"adapter/internal/cluster:observeRemotes", "internal/model/node:peersOf"}
	fieldtest.Kind[v1beta2.GarageCluster]{
		Bases: []*v1beta2.GarageCluster{base},
		Outcome: func(c *v1beta2.GarageCluster) any {
			survey := nodemodel.Survey{Sight: nodemodel.Sight{Cluster: c}}
			return []any{wantedVariables(c), survey.ZoneRedundancy(), survey.Follows(), nodemodel.RepairsOnTopologyChange(c)}
		},
		Only:   fieldtest.AdapterClusterFields,
		Faults: validate.Cluster, Warnings: validate.ClusterWarnings,
		CalledOut: []string{"spec.remoteClusters.defaultCapacity"},
		ReadBy: map[string][]string{
			"spec.layoutManagement.autoApply": {"internal/model/node:nextChange"},
			"spec.connectTo": {
				"adapter/internal/connection:target", "adapter/internal/connection:behindHandle",
			},
			"spec.remoteClusters": {
				"adapter/internal/cluster:observeRemotes", "internal/model/node:RemoteStatus",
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
			survey := nodemodel.Survey{Sight: nodemodel.Sight{Cluster: &v1beta2.GarageCluster{}}}
			m := &nodemodel.Member{Node: n}
			return []any{survey.WantedRole(m), m.Address()}
		},
		Only:   fieldtest.AdapterNodeFields,
		Faults: validate.Node, Warnings: validate.NodeWarnings,
		CalledOut: []string{"spec.external.remoteClusterRef"},
		ReadBy: map[string][]string{
			"spec.nodeId":   {"internal/model/node:recordedID", "api/garage/v1beta1:PinnedID"},
			"spec.zone":     {"adapter/internal/cluster:zoneOf"},
			"spec.zoneFrom": {"adapter/internal/cluster:zoneOf"},
		},
	}.Check(t)
}
