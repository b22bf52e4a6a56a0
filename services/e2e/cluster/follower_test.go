//go:build cluster

package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// The Follower's zone sorts first, so that without roles it would be the one to make the layout.
func TestOnlyTheWriterChangesTheLayout(t *testing.T) {
	t.Parallel()
	writer, follower := newSite(t), newSite(t)
	declare := func(s *site, zone, role string) {
		s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: shared}, `+
			`stringData: {rpc-secret: "%064d", admin-token: secret}}`, 2)
		s.create("garage", 1, 1, "", fmt.Sprintf(`zone: %s, deletionPolicy: Destroy,
			network: {rpcSecretRef: {name: shared, key: rpc-secret}}, admin: {adminTokenSecretRef: {name: shared, key: admin-token}},
			layoutManagement: {siteRole: %s, drain: {unverifiedPeersPolicy: AssumeConsistent}},
			remoteClusters: [
				{name: west, zone: west, connection: {adminApiEndpoint: "http://garage.%s.svc.%s:3903"}},
				{name: east, zone: east, connection: {adminApiEndpoint: "http://garage.%s.svc.%[4]s:3903"}}]`,
			zone, role, writer.Name, nodes.Domain, follower.Name))
	}
	awaits := func(reason string) string {
		return because(follower, catalog.Cluster, "garage", core.ConditionAwaitingLayoutWriter, reason)
	}
	declare(follower, "east", "Follower")
	declare(writer, "west", "Writer")
	assert.True(t, holds(writer.ready("garage"), core.ConditionLayoutWriter))
	store := writer.fill("garage", 20)

	follower.step("the Follower's node has no role until the Writer gives it one")
	asked := awaits("NodesWithoutRole")
	node := rig.Await(follower.Space, catalog.Node, "garage-storage-0", func(c *assert.CollectT, node *v1beta1.GarageNode) {
		assert.NotEmpty(c, node.Status.NodeID)
		assert.EqualValues(c, 1, node.Status.LayoutVersion)
	})
	assert.Contains(t, asked, node.Status.NodeID)
	writer.Apply(`{kind: GarageNode, metadata: {name: far}, spec: {clusterRef: {name: garage}, nodeId: %q,
		zone: east, capacity: 1Gi, external: {address: %q}}}`,
		node.Status.NodeID, rig.Get(follower.Space, kube.Pod, "garage-storage-0-0").Status.PodIP)
	awaits("NothingPending")
	cluster := follower.ready("garage")
	assert.Equal(t, &v1beta2.LayoutWriter{Role: v1beta2.SiteFollower}, cluster.Status.LayoutWriter)
	assert.EqualValues(t, 2, cluster.Status.LayoutVersion)
	store.via(follower, "garage").verify()

	follower.step("an annotation does not make it write")
	follower.annotate(catalog.Cluster.Type, "garage", core.AnnotationSkipDeadNodes, "true")
	rig.Await(follower.Space, catalog.Cluster, "garage", func(c *assert.CollectT, cluster *v1beta2.GarageCluster) {
		assert.NotContains(c, cluster.Annotations, core.AnnotationSkipDeadNodes)
		assert.Contains(c, optional.OrZero(cluster.Status.LastOperation).Error, "a Follower does not change the layout")
	})

	_, page := rig.Fetch(t, follower.world.HealthURL("adapter")+"/metrics")
	assert.EqualValues(t, 1, rig.Sum(page, "garage_operator_layout_site_role", follower.Name, `role="Follower"`))
	assert.Positive(t, rig.Sum(page, "garage_operator_layout_write_blocked_total", follower.Name, `operation="SkipDeadNodes"`))

	follower.step("a node that is scaled away runs until the Writer has removed its role")
	writer.ready("garage")
	pods := follower.podUIDs("garage")
	follower.kubectl("scale", "garagecluster", "garage", "--replicas=0").OK(t)
	awaits("PendingRoleRemoval")
	require.Equal(t, pods, follower.podUIDs("garage"))
	writer.annotate(catalog.Node.Type, "far", core.AnnotationDrain, "true")
	because(writer, catalog.Node, "far", core.ConditionDrainPrepared, "PreparedForDeletion")
	writer.Remove(catalog.Node.Type, "far")
	follower.Gone(catalog.Node.Type, "garage-storage-0")
	assert.Len(t, writer.ready("garage").Status.Nodes, 1)
	store.via(writer, "garage").verify()
	writer.step("done")
}
