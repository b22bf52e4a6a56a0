//go:build cluster

package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func BenchmarkManagedCluster(b *testing.B) {
	rig.Poll = 100 * time.Millisecond
	s := newSite(b)
	started := time.Now()
	s.create("garage", 3, 3, "", "")
	for _, name := range []string{"garage-storage-0-0", "garage-storage-1-0", "garage-storage-2-0"} {
		rig.Await(s.Space, kube.Pod, name, func(c *assert.CollectT, pod *corev1.Pod) {
			assert.True(c, topology.Running(pod))
		})
	}
	running := time.Since(started).Seconds()
	rig.Ready(s.Space, catalog.Cluster, "garage")
	ready := time.Since(started).Seconds()
	const pods = "Kubernetes starting the three Pods"
	rig.Report(b, rig.Figure{
		What: "Three nodes, from the apply until Ready", Value: ready, Unit: "s", Target: rig.AtMost(15), Beside: pods,
		Baseline: running,
	})

	// With four nodes at factor 3, the one that goes has some 300 blocks.
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {storage: {replicas: 4}}}`)
	s.ready("garage")
	var objects *store
	written := rig.Took(func() { objects = s.fill("garage", 400) })
	rig.Report(b, rig.Figure{What: "A node with 300 blocks, until drained and gone", Unit: "s", Value: rig.Took(func() {
		s.Patch(catalog.Cluster.Type, "garage", `{spec: {storage: {replicas: 3}}}`)
		s.Gone(catalog.Node.Type, "garage-storage-3")
	}), Target: rig.AtMost(90), Beside: "writing the objects", Baseline: written})
	s.ready("garage")
	objects.verify()

	rig.Report(b, rig.Figure{What: "An edge gateway, from the apply until it serves S3", Unit: "s", Value: rig.Took(func() {
		s.Apply(`{kind: GarageCluster, metadata: {name: edge}, ` +
			`spec: {gateway: {replicas: 1}, connectTo: {clusterRef: {name: garage}}}}`)
		assert.NoError(b, objects.via(s, "edge").read(0))
	}), Target: rig.AtMost(15), Beside: pods, Baseline: running})
	objects.verify()
}
