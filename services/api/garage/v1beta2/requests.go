package v1beta2

import (
	"strings"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// PoolMember is a pool's node on one Kubernetes Node, as an annotation names it. A part that was left out is empty.
// +kubebuilder:object:generate=false
type PoolMember struct{ Pool, Host, NodeID string }

// OutOfService returns the member whose Pod is to be stopped, and whether the annotation is there.
func (c *GarageCluster) OutOfService() (PoolMember, bool) {
	return c.poolMember(core.AnnotationOutOfService)
}

// IdentityReplacement returns the member that has lost its identity, and whether the annotation is there.
func (c *GarageCluster) IdentityReplacement() (PoolMember, bool) {
	return c.poolMember(core.AnnotationReplaceIdentity)
}

func (c *GarageCluster) poolMember(annotation string) (PoolMember, bool) {
	value, present := c.Annotations[annotation]
	pool, rest, _ := strings.Cut(strings.TrimSpace(value), "/")
	host, id, _ := strings.Cut(rest, "/")
	return PoolMember{Pool: pool, Host: host, NodeID: strings.ToLower(id)}, present
}
