package validate_test

import (
	"strings"
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func nameOfLength(length int) string { return "metadata: {name: " + strings.Repeat("a", length) + "}" }

func TestAClustersNameLeavesRoomForItsStatefulSets(t *testing.T) {
	for spec, longest := range map[string]int{storage: 42, strings.Replace(storage, "3", "11", 1): 41, edge: 44, handle: 54} {
		fits := build[v1beta2.GarageCluster](t, spec, nameOfLength(longest))
		over := build[v1beta2.GarageCluster](t, spec, nameOfLength(longest+1))
		assertFaults(t, "", validate.ClusterChange(nil, fits), spec)
		assertFaults(t, "metadata.name", validate.ClusterChange(nil, over), spec)
		assertFaults(t, "", validate.ClusterChange(over, over), "a stored cluster keeps its name")
	}
	assertFaults(t, "", validate.Cluster(build[v1beta2.GarageCluster](t, storage, nameOfLength(43))), "and goes on running")
}

func TestANodesNameSuitsItsStatefulSet(t *testing.T) {
	const external = "spec: {storage: null, nodeId: " + nodeID + ", external: {address: host}}"
	for name, want := range map[string]string{
		nameOfLength(52): "", nameOfLength(53): "metadata.name", "metadata: {name: a.b}": "metadata.name",
		nameOfLength(253) + ", " + external: "",
	} {
		n := build[v1beta1.GarageNode](t, node, name)
		assertFaults(t, want, validate.NodeChange(nil, n, nil), name)
		assertFaults(t, "", validate.NodeChange(n, n, nil), "a stored node keeps its name")
		assertFaults(t, "", validate.Node(n), "and goes on running")
	}
}
