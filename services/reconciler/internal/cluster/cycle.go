package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// annotationSucceeds holds the UID of the node that this one was made to replace.
const annotationSucceeds = "pitcrew.dev/succeeds"

// cycleNodes replaces each node that asks for it with one on fresh volumes: add, sync, then drain the old.
func (p *pass) cycleNodes(ctx context.Context) error {
	for _, live := range p.nodes.lives() {
		node := live.Object
		if node.Annotations[core.AnnotationCycle] != "true" && node.Status.CyclePhase == "" || node.Suspended() || live.Deleting() {
			continue
		}
		if cancelled(node) {
			if err := p.noteFor(node, p.cancelCycle(ctx, live)); err != nil {
				return err
			}
			continue
		}
		if refusal := p.cycleRefusal(node); refusal != "" {
			p.cycles[node.Name] = fault.Waiting(reason.CycleRefused, refusal, "remove the annotation, add a node yourself, and drain this one")
			continue
		}
		if err := p.noteFor(node, p.cycle(ctx, live)); err != nil {
			return err
		}
	}
	return nil
}

// cancelled reports whether a node's cycle has been called off, which it can be until the node itself starts to go.
func cancelled(node *v1beta1.GarageNode) bool {
	phase := node.Status.CyclePhase
	return phase != "" && phase != v1beta1.CycleDraining && node.Annotations[core.AnnotationCycle] != "true"
}

// abandoned reports whether a node was made for a cycle that has been called off.
func (p *pass) abandoned(node *v1beta1.GarageNode) bool {
	uid := node.Annotations[annotationSucceeds]
	return uid != "" && slices.ContainsFunc(p.nodes.all(), func(original *v1beta1.GarageNode) bool { return string(original.UID) == uid && cancelled(original) })
}

// cancelCycle retires the successor, and ends the cycle once that has gone.
func (p *pass) cancelCycle(ctx context.Context, live *kube.Live[v1beta1.GarageNode]) error {
	name := successorName(live.Object)
	if successor := p.nodes[name]; successor != nil && p.abandoned(successor.Object) {
		p.cycles[live.Object.Name] = fault.Waiting(live.Object.Status.CyclePhase, fmt.Sprintf("the cycle is cancelled, and %s is being retired", name), "")
		return successor.Patch(ctx, retire)
	}
	return live.PatchStatus(ctx, func(node *v1beta1.GarageNode) {
		node.Status.CyclePhase, node.Status.CycleSiblingName, node.Status.CycleSiblingNodeID = "", "", ""
	})
}

// successorName returns the name of a node's replacement. A cycle that is under way keeps the name that it began with.
func successorName(node *v1beta1.GarageNode) string {
	if node.Status.CyclePhase != "" && node.Status.CycleSiblingName != "" {
		return node.Status.CycleSiblingName
	}
	return topology.DNSLabel(node.Name+"-cycle", validate.LongestStatefulSetName)
}

func (p *pass) cycleRefusal(node *v1beta1.GarageNode) string {
	volumes, successor := render.Volumes(node), p.nodes.get(successorName(node))
	switch {
	case node.Status.CyclePhase != "":
		return ""
	case node.Spec.Gateway || len(volumes) == 0:
		return "only a storage node with a StatefulSet of its own can be cycled"
	case slices.ContainsFunc(volumes, func(v render.Volume) bool { return v.ExistingClaim != "" }), p.c.Addresses[node.Name] != "", node.Spec.PublicEndpoint != nil:
		return "a replacement cannot share this node's existing claim or public address"
	case topology.Leaving(p.live.Object, node):
		return "the node is leaving already"
	case successor != nil && successor.Annotations[annotationSucceeds] != string(node.UID):
		return fmt.Sprintf("its replacement's name, %s, is taken", successor.Name)
	case successor != nil:
		return ""
	}
	for _, volume := range render.Volumes(successorOf(node)) {
		if p.claims[volume.Claim] != nil {
			return fmt.Sprintf("its replacement would reuse the claim %s, left by an earlier cycle, unless you delete that", volume.Claim)
		}
	}
	return ""
}

func (p *pass) cycle(ctx context.Context, live *kube.Live[v1beta1.GarageNode]) error {
	node, name := live.Object, successorName(live.Object)
	if p.nodes[name] == nil && node.Status.CyclePhase != v1beta1.CycleDraining {
		created, err := catalog.Node.Create(ctx, p.env.Kube, successorOf(node))
		if err != nil {
			return err
		}
		p.nodes[name] = created
	}
	successor := optional.OrZero(p.nodes.get(name))
	phase := v1beta1.CycleProvisioning
	synced := meta.IsStatusConditionTrue(p.c.Status.Conditions, topology.ConditionLayoutReady) && p.c.Status.LayoutVersion >= successor.Status.LayoutVersion
	switch {
	case node.Status.CyclePhase == v1beta1.CycleDraining, synced && p.unit(successor).Up() && !topology.Leaving(p.live.Object, successor):
		phase = v1beta1.CycleDraining
	case successor.Status.InLayout:
		phase = v1beta1.CycleSyncing
	}
	p.cycles[node.Name] = fault.Waiting(phase, fmt.Sprintf("%s is replacing this node", name), "")

	if phase != node.Status.CyclePhase {
		err := live.PatchStatus(ctx, func(node *v1beta1.GarageNode) {
			node.Status.CyclePhase, node.Status.CycleSiblingName, node.Status.CycleSiblingNodeID = phase, name, successor.Status.NodeID
		})
		if err != nil {
			return err
		}
		p.env.Record(ctx, live, service.Activity{Action: "CycleAdvanced", Cause: service.CauseRequested, Message: name + " is replacing this node", After: phase})
	}
	if phase != v1beta1.CycleDraining {
		return nil
	}
	return live.Patch(ctx, retire)
}

func successorOf(node *v1beta1.GarageNode) *v1beta1.GarageNode {
	successor := &v1beta1.GarageNode{Spec: *node.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Name: successorName(node), Namespace: node.Namespace, Labels: maps.Clone(node.Labels), OwnerReferences: node.OwnerReferences,
		Annotations: map[string]string{annotationSucceeds: string(node.UID)}, Finalizers: []string{core.FinalizerNode},
	}}
	successor.Spec.NodeID = ""
	if i := slices.Index(successor.Spec.Tags, node.Name+"-0"); i >= 0 {
		successor.Spec.Tags[i] = successor.Name + "-0"
	}
	return successor
}
