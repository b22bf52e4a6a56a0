package topology_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

func TestSharedMachine(t *testing.T) {
	for name, tc := range map[string]struct {
		replication v1beta2.Replication
		// places has a machine/zone for each node.
		places        string
		shared, known bool
	}{
		"each copy has a machine":         {v1beta2.Replication{Factor: 2}, "a/z b/z", false, true},
		"two copies on one machine":       {v1beta2.Replication{Factor: 2}, "a/z a/z b/z", true, true},
		"one copy shares with nothing":    {v1beta2.Replication{Factor: 1}, "a/z a/z", false, true},
		"the zones keep the copies apart": {v1beta2.Replication{Factor: 2}, "a/x a/x b/y", false, true},
		"unless fewer zones are asked for": {
			v1beta2.Replication{Factor: 2, ZoneRedundancyMinZones: new(1)}, "a/x a/x b/y", true, true,
		},
		"or two zones are on one machine":      {v1beta2.Replication{Factor: 2}, "a/x a/y", true, true},
		"an unscheduled Pod may land anywhere": {v1beta2.Replication{Factor: 2}, "a/z /z", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{Replication: &tc.replication}}
			var nodes []*v1beta1.GarageNode
			var pods []*corev1.Pod
			for i, place := range strings.Fields(tc.places) {
				node, pod := &v1beta1.GarageNode{}, &corev1.Pod{}
				node.Name, pod.Name = fmt.Sprint("n", i), fmt.Sprint("n", i, "-0")
				pod.OwnerReferences = []metav1.OwnerReference{{Kind: "StatefulSet", Name: node.Name, Controller: new(true)}}
				pod.Spec.NodeName, node.Status.Zone, _ = strings.Cut(place, "/")
				role := v1beta2.NodeStatus{Zone: node.Status.Zone, Capacity: &resource.Quantity{}}
				nodes, pods, cluster.Status.Nodes = append(nodes, node), append(pods, pod), append(cluster.Status.Nodes, role)
			}
			finding, known := topology.SharedMachine(cluster, nodes, pods)
			assert.Equal(t, tc.shared, strings.HasPrefix(finding, "n0, n1 run on Node a"), finding)
			assert.Equal(t, tc.shared, finding != "")
			assert.Equal(t, tc.known, known)
		})
	}
}
