package node

import (
	"testing"
	"time"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	base := &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{Storage: &v1beta2.StorageTier{}}}
	fieldtest.Kind[v1beta2.GarageCluster]{
		Bases:   []*v1beta2.GarageCluster{base},
		Outcome: func(c *v1beta2.GarageCluster) any { return drainDecisions(c, &v1beta1.GarageNode{}) },
		Only:    fieldtest.PlannerClusterFields,
	}.Check(t)
	fieldtest.Kind[v1beta1.GarageNode]{
		Bases:   []*v1beta1.GarageNode{{}},
		Outcome: func(n *v1beta1.GarageNode) any { return drainDecisions(base.DeepCopy(), n) },
		Only:    fieldtest.PlannerNodeFields,
	}.Check(t)
}

// drainDecisions returns what the planners decide when a node, and then its whole site, is asked to drain.
func drainDecisions(cluster *v1beta2.GarageCluster, node *v1beta1.GarageNode) []any {
	all := []any{deletesClaims(cluster, node)}

	node.Status.NodeID = "id"
	node.Annotations = map[string]string{core.AnnotationDrain: "true", topology.AnnotationRetire: "true"}
	external := &v1beta1.GarageNode{Spec: v1beta1.GarageNodeSpec{External: &v1beta1.ExternalNode{}}}
	drain, blocker := drainClaim(cluster, []Unit{{Node: node, HasVolumes: true}, {Node: external}}, time.Time{})
	all = append(all, drain, blocker, deletesClaims(cluster, node))

	cluster.Annotations = map[string]string{core.AnnotationDrain: "true"}
	return append(all, topology.DrainsSite(cluster))
}
