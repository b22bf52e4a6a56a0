package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// annotationFills names, on the metadata claim of a cycled node, the slot that the node fills. The claim outlives
// the cluster, and tells the next one of that name where the slot's data is.
const annotationFills = "pitcrew.dev/fills-slot"

// slotOf returns the ordinal that a node fills, if the cluster made it for an Auto tier and still answers for it.
func (f *facts) slotOf(node *v1beta1.GarageNode) (int, bool) {
	if !ownedAlike(node, f.rendering.SlotOwner()) || node.Backing() != v1beta1.BackingStatefulSet {
		return 0, false
	}
	return topology.Ordinal(cmp.Or(node.Labels[core.LabelAutoNodeSlot], node.Name))
}

// fillSlots gives each ordinal of the Auto tiers its GarageNode, and finds the nodes beyond them.
func (p *planner) fillSlots() ([]step, error) {
	c := p.cluster
	steps := p.fillTier(core.TierStorage, c.StoragePolicy(), int(c.AutoStorageReplicas()))
	if c.Shape() == v1beta2.ShapeEdge {
		return steps, nil
	}
	return append(steps, p.fillTier(core.TierGateway, c.GatewayPolicy(), int(c.AutoGatewayReplicas()))...), nil
}

func (p *planner) fillTier(tier string, policy v1beta2.LayoutPolicy, replicas int) (steps []step) {
	filled := map[int][]*v1beta1.GarageNode{}
	for _, node := range p.nodes {
		ordinal, slotted := p.slotOf(node)
		if !slotted || topology.Tier(node) != tier {
			continue
		}
		filled[ordinal] = append(filled[ordinal], node)
		switch {
		case policy == v1beta2.LayoutManual:
			steps = append(steps, onBehalfOf(node.Name, edit(catalog.Node, node, "hand over", handOver))...)
		case nodemodel.Abandoned(node, p.nodes...):
		case ordinal >= replicas:
			p.unit(node.Name).Surplus = true
		default:
			steps = append(steps, onBehalfOf(node.Name, p.ensureNode(p.rendering.SlotNode(tier, ordinal, node.Name)))...)
		}
	}
	for ordinal := range replicas {
		switch slot, nodes := topology.SlotName(p.cluster.Name, tier, ordinal), filled[ordinal]; {
		case len(nodes) == 0 && !topology.DrainsSite(p.cluster):
			node := p.rendering.SlotNode(tier, ordinal, p.lastInSlot(slot))
			if p.cluster.Status.LayoutVersion > 0 { // Only a new cluster is restored.
				nodemodel.StartEmpty(node)
			}
			steps = append(steps, bestEffort(p.ensureNode(node))...)
		case len(nodes) == 1 && nodes[0].Name != slot && nodes[0].DeletionTimestamp == nil:
			steps = append(steps, bestEffort(markSlot(p.unit(nodes[0].Name), slot))...)
		}
	}
	return steps
}

// markSlot records which slot a node fills, or with an empty slot that it fills none.
func markSlot(u *nodemodel.Unit, slot string) []step {
	return edit(kube.Claim, u.MetadataClaim, "fill ["+slot+"]", func(claim *corev1.PersistentVolumeClaim) {
		setKey(&claim.Annotations, annotationFills, slot)
	})
}

// lastInSlot returns the name of the node that filled a slot when its cluster was deleted.
func (s snapshot) lastInSlot(slot string) string {
	for _, claim := range s.claims {
		if claim.Annotations[annotationFills] == slot && claim.DeletionTimestamp == nil {
			return render.NodeOfMetadataClaim(claim.Name)
		}
	}
	return slot
}

// handOver gives a generated node to the user. Nothing that shapes its Pod or its role changes.
func handOver(node *v1beta1.GarageNode) {
	node.OwnerReferences = slices.DeleteFunc(node.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == core.KindCluster
	})
	delete(node.Labels, core.LabelAppManagedBy)
}

// ensureNode keeps a generated node's place in the layout up to date, and lets its claims grow. The rest of an
// existing node is left as it is: its volumes may be ones that nothing in the cluster's spec names.
//
// A GarageNode is patched and not applied, because users edit it too, and may one day be given all of it.
func (p *planner) ensureNode(want *v1beta1.GarageNode) []step {
	have := p.nodes.get(want.Name)
	switch {
	case have == nil:
		return do(creation[v1beta1.GarageNode]{kind: catalog.Node, want: want, shared: true})
	case !ownedAlike(have, want):
		return do(refusal{nameTaken(core.KindNode, want.Name)})
	case have.DeletionTimestamp != nil:
		return nil
	}
	stays := nodemodel.MayStay(p.cluster, have)
	return edit(catalog.Node, have, "follow the cluster", func(node *v1beta1.GarageNode) {
		if metav1.GetControllerOfNoCopy(node) == nil {
			node.OwnerReferences = append(node.OwnerReferences, want.OwnerReferences...)
		}
		node.Labels = labels.Merge(node.Labels, want.Labels)
		if stays {
			delete(node.Annotations, topology.AnnotationRetire)
			delete(node.Annotations, core.AnnotationDrain)
		}
		followSpec(&node.Spec, want.Spec)
	})
}

func followSpec(spec *v1beta1.GarageNodeSpec, want v1beta1.GarageNodeSpec) {
	spec.Zone, spec.ZoneFrom, spec.Network = want.Zone, want.ZoneFrom, want.Network
	if optional.OrZero(spec.Capacity).Cmp(*optional.OrZero(want.Capacity)) != 0 {
		spec.Capacity = want.Capacity
	}
	if !sets.New(spec.Tags...).Equal(sets.New(want.Tags...)) {
		spec.Tags = want.Tags
	}
	have, wanted := optional.OrZero(spec.Storage), optional.OrZero(want.Storage)
	followVolume(have.Metadata, wanted.Metadata)
	followVolume(have.Data, wanted.Data)
	for i := range min(len(have.DataPaths), len(wanted.DataPaths)) {
		followVolume(&have.DataPaths[i], &wanted.DataPaths[i])
	}
}

// followVolume makes the changes that a generated claim allows: it may grow, and get another attributes class.
func followVolume(have, want *v1beta1.NodeVolume) {
	if have == nil || want == nil || have.ExistingClaim != "" {
		return
	}
	if have.Size != nil && want.Size != nil && have.Size.Cmp(*want.Size) < 0 {
		have.Size = want.Size
	}
	if have.Type != core.VolumeEmptyDir {
		have.VolumeAttributesClassName = cmp.Or(want.VolumeAttributesClassName, have.VolumeAttributesClassName)
	}
}
