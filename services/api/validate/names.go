package validate

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// LongestStatefulSetName is the longest name with which a StatefulSet always gets its Pods. Kubernetes labels each Pod
// with that name, a hyphen and a hash of up to 10 characters, and a label holds 63.
//
// A slightly longer name works whenever the hash is short. So only a write is held to this limit,
// and a cluster or node that already runs under such a name is left alone.
const LongestStatefulSetName = 52

// clusterWorkloadNames refuses a cluster whose name is too long for one of its StatefulSets.
func clusterWorkloadNames(c *v1beta2.GarageCluster) field.ErrorList {
	var f faults
	replicas := max(c.AutoStorageReplicas(), c.AutoGatewayReplicas())
	suffix := fmt.Sprintf("-storage-%d", replicas-1) // "gateway" is as long as "storage".
	if c.Shape() == v1beta2.ShapeEdge {
		suffix = "-gateway"
	}
	if room := LongestStatefulSetName - len(suffix); replicas > 0 && len(c.Name) > room {
		f.invalid(objectName, c.Name, "Kubernetes could make no Pods for StatefulSets named after it; "+
			"use at most %d characters", room)
	}
	return f.list()
}

// nodeWorkloadName refuses a node whose name its StatefulSet cannot have.
func nodeWorkloadName(n *v1beta1.GarageNode) field.ErrorList {
	var f faults
	switch {
	case n.Spec.External != nil || n.Backing() == v1beta1.BackingNodeLocalPool:
	case len(n.Name) > LongestStatefulSetName:
		f.invalid(objectName, n.Name, "Kubernetes could make no Pod for a StatefulSet of this name; "+
			"use at most %d characters", LongestStatefulSetName)
	case len(validation.IsDNS1123Label(n.Name)) > 0:
		f.invalid(objectName, n.Name, "it names a StatefulSet too; use only a-z, 0-9 and hyphens")
	}
	return f.list()
}
