package validate

import (
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// poolRequests checks the annotations by which the disk of a pool's member is serviced.
func (f *faults) poolRequests(c *v1beta2.GarageCluster) {
	stop, stops := c.OutOfService()
	replacement, replaces := c.IdentityReplacement()
	if stops {
		f.poolRequest(c, core.AnnotationOutOfService, stop, stop.NodeID == "", "POOL/KUBERNETES-NODE")
	}
	if replaces {
		f.poolRequest(c, core.AnnotationReplaceIdentity, replacement, hexID.MatchString(replacement.NodeID),
			"POOL/KUBERNETES-NODE/OLD-NODE-ID, with all 64 digits")
	}
	if stops && replaces {
		f.forbidden(annotations.Key(core.AnnotationReplaceIdentity),
			"a member that is out of service has no new identity yet; remove %s first", core.AnnotationOutOfService)
	}
	if id, waives := c.Annotations[core.AnnotationOutOfServiceUnverified]; waives && !hexID.MatchString(id) {
		f.invalid(annotations.Key(core.AnnotationOutOfServiceUnverified), id,
			"it is not a node ID; copy all 64 digits of the member's status.nodeId")
	}
}

func (f *faults) poolRequest(
	c *v1beta2.GarageCluster, annotation string, member v1beta2.PoolMember, idFits bool, form string,
) {
	switch at, value := annotations.Key(annotation), c.Annotations[annotation]; {
	case member.Pool == "" || member.Host == "" || !idFits:
		f.invalid(at, value, "it does not name a member; write it as %s", form)
	case poolNamed(c, member.Pool) == nil:
		f.invalid(at, value, "the cluster has no pool %q; correct the name, or remove the annotation", member.Pool)
	case c.Federated():
		f.forbidden(at, "the other sites' nodes cannot be checked from here; remove it, and drain the member")
	}
}
