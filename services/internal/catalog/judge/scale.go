package judge

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

// Scale judges setting the replicas of a cluster through the scale subresource of apiVersion.
func Scale(apiVersion string, c *v1beta2.GarageCluster, replicas int32) Verdict {
	if refusal := unscalable(apiVersion, c); refusal != "" {
		return Verdict{Faults: field.ErrorList{field.Forbidden(spec.Child("replicas"), refusal)}}
	}
	scaled := c.DeepCopy()
	if scaled.Spec.Storage != nil {
		scaled.Spec.Storage.Replicas = replicas
	} else {
		scaled.Spec.Gateway.Replicas = replicas
	}
	return wordedFor(apiVersion, c, Verdict{Faults: validate.ClusterChange(c, scaled)})
}

// unscalable says why a cluster cannot be scaled, or returns "" if it can.
func unscalable(apiVersion string, c *v1beta2.GarageCluster) string {
	switch edge := c.Shape() == v1beta2.ShapeEdge; {
	case c.Shape() == v1beta2.ShapeHandle:
		return "this cluster only has connectTo, and runs nothing; scale the Garage that it names"
	case edge && c.GatewayPolicy() == v1beta2.LayoutManual:
		return "its layoutPolicy is Manual; add or delete gateway GarageNodes instead"
	case edge && apiVersion == convert.V1beta2:
		return "v1beta2 scales storage, and this cluster has only gateways; " +
			"edit spec.gateway.replicas, or scale garageclusters.v1beta1." + core.Group
	case !edge && c.StoragePolicy() == v1beta2.LayoutManual:
		return "its storage layoutPolicy is Manual; add or drain GarageNodes, or edit a pool's selector, instead"
	}
	return ""
}
