package cluster

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// stopForService stops the Pod of the pool's member that is to be out of service, once the node model allows that.
// The member keeps its role, and its claim on the directories.
//
// The missing label on the Kubernetes Node is the record of the decision. The model is not asked again, since a
// cluster with a stopped node could never satisfy it.
func (p *planner) stopForService() ([]step, error) {
	asked, isAsked := p.cluster.OutOfService()
	if !isAsked {
		return nil, nil
	}
	member, host := p.requestedMember(core.AnnotationOutOfService, asked), p.hosts.get(asked.Host)
	if member == nil || host == nil {
		return nil, nil
	}
	label := p.activation(asked.Pool).Label
	if _, runs := host.Labels[label]; runs {
		if obstacle := nodemodel.ObstacleToService(p.cluster, p.units, member); obstacle != nil {
			p.pools = cmp.Or(p.pools, obstacle)
			return nil, nil
		}
	}
	p.outOfService = member.Name
	p.pools = cmp.Or(p.pools, p.serviceState(member))
	return edit(kube.Node, host, "take "+member.Name+" out of service", func(host *corev1.Node) {
		delete(host.Labels, label)
	}), nil
}

func (f *facts) serviceState(member *v1beta1.GarageNode) *fault.Fault {
	if f.unit(member.Name).Pod != nil {
		return fault.Waiting(reason.Stopping, fmt.Sprintf("the Pod of %s is stopping; leave its disks alone", member.Name), "")
	}
	return fault.Waiting(reason.OutOfService, member.Name+" is stopped, and keeps its role",
		"to start it again, remove the annotation "+core.AnnotationOutOfService)
}

// replaceIdentity passes the cluster's request on to the member as the acknowledgement of its loss, which every node
// needs for a new identity. Once the member has another id than the one named, the request has no effect any more.
func (p *planner) replaceIdentity() ([]step, error) {
	asked, isAsked := p.cluster.IdentityReplacement()
	if !isAsked {
		return nil, nil
	}
	member := p.requestedMember(core.AnnotationReplaceIdentity, asked)
	if member == nil || member.Status.NodeID != asked.NodeID {
		return nil, nil
	}
	if obstacle := nodemodel.ObstacleToNewIdentity(p.units, member); obstacle != nil {
		p.pools = cmp.Or(p.pools, obstacle)
		return nil, nil
	}
	return onBehalfOf(member.Name, edit(catalog.Node, member, "acknowledge the loss", func(node *v1beta1.GarageNode) {
		setKey(&node.Annotations, core.AnnotationAcknowledgeLostSource, asked.NodeID)
	})), nil
}

// requestedMember returns the member that an annotation names. If there is none, it says so in the facts.
func (p *planner) requestedMember(annotation string, asked v1beta2.PoolMember) *v1beta1.GarageNode {
	member := p.memberOn(asked.Pool, asked.Host)
	if member == nil {
		p.pools = cmp.Or(p.pools, fault.Waiting(reason.PoolRequestHeld,
			fmt.Sprintf("pool %s has no member on Node %s", asked.Pool, asked.Host), "correct the annotation "+annotation))
	}
	return member
}
