package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// generated reports whether a node is one that the cluster made and still answers for.
func (p *pass) generated(node *v1beta1.GarageNode) bool {
	return ownedAlike(node, p.c.SlotOwner())
}

// slotOf returns the ordinal that a generated node of an Auto tier fills.
func (p *pass) slotOf(node *v1beta1.GarageNode) (int, bool) {
	if !p.generated(node) || node.Backing() != v1beta1.BackingStatefulSet {
		return 0, false
	}
	if slot := node.Labels[core.LabelAutoNodeSlot]; slot != "" {
		return topology.Ordinal(slot)
	}
	return topology.Ordinal(node.Name)
}

// fillSlots gives each ordinal of the Auto tiers its GarageNode, and finds the nodes beyond them.
func (p *pass) fillSlots(ctx context.Context) error {
	if err := p.fillTier(ctx, core.TierStorage, p.c.StoragePolicy(), p.c.AutoStorageReplicas()); err != nil || p.c.Shape() == v1beta2.ShapeEdge {
		return err
	}
	return p.fillTier(ctx, core.TierGateway, p.c.GatewayPolicy(), p.c.AutoGatewayReplicas())
}

func (p *pass) fillTier(ctx context.Context, tier string, policy v1beta2.LayoutPolicy, replicas int32) error {
	filled := map[int][]*v1beta1.GarageNode{}
	for _, live := range p.nodes.lives() {
		node := live.Object
		ordinal, slotted := p.slotOf(node)
		if !slotted || topology.Tier(node) != tier {
			continue
		}
		filled[ordinal] = append(filled[ordinal], node)
		var err error
		switch {
		case policy == v1beta2.LayoutManual:
			err = live.Patch(ctx, eject)
		case p.abandoned(node):
		case ordinal >= int(replicas):
			p.surplus = append(p.surplus, node)
		default:
			err = p.ensureNode(ctx, p.c.SlotNode(tier, ordinal, node.Name))
		}
		if err := p.noteFor(node, err); err != nil {
			return err
		}
	}
	for ordinal := range int(replicas) {
		var err error
		switch slot, nodes := topology.SlotName(p.c.Name, tier, ordinal), filled[ordinal]; {
		case len(nodes) == 0 && !topology.DrainsSite(p.live.Object):
			err = p.ensureNode(ctx, p.c.SlotNode(tier, ordinal, p.lastInSlot(slot)))
		case len(nodes) == 1 && nodes[0].Name != slot && nodes[0].DeletionTimestamp == nil:
			err = p.markSlot(ctx, nodes[0], slot)
		}
		if err := p.note(err); err != nil {
			return err
		}
	}
	return nil
}

// annotationFills names, on the metadata claim of a cycled node, the slot that the node fills. The claim outlives
// the cluster, and tells the next one of that name where the slot's data is.
const annotationFills = "pitcrew.dev/fills-slot"

// markSlot records which slot a node fills, or with an empty slot that it fills none.
func (p *pass) markSlot(ctx context.Context, node *v1beta1.GarageNode, slot string) error {
	volumes := render.Volumes(node)
	if len(volumes) == 0 || !volumes[0].Generated() || p.claims[volumes[0].Claim] == nil {
		return nil
	}
	return p.claims[volumes[0].Claim].Patch(ctx, func(claim *corev1.PersistentVolumeClaim) { setKey(&claim.Annotations, annotationFills, slot) })
}

// lastInSlot returns the name of the node that filled a slot when its cluster was deleted.
func (p *pass) lastInSlot(slot string) string {
	for _, claim := range p.claims.all() {
		if claim.Annotations[annotationFills] == slot && claim.DeletionTimestamp == nil {
			return render.NodeOfMetadataClaim(claim.Name)
		}
	}
	return slot
}

// eject hands a generated node to the user. Nothing that shapes its Pod or its role changes.
func eject(node *v1beta1.GarageNode) {
	node.OwnerReferences = slices.DeleteFunc(node.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == core.KindCluster })
	delete(node.Labels, core.LabelAppManagedBy)
}

// ensureNode keeps a generated node's place in the layout up to date, and lets its claims grow. The rest of an
// existing node is left as it is: its volumes may be ones that nothing in the cluster's spec names.
func (p *pass) ensureNode(ctx context.Context, want *v1beta1.GarageNode) error {
	return ensure(ctx, p.env.Kube, catalog.Node, p.nodes, want, func(node *v1beta1.GarageNode) {
		if node.DeletionTimestamp != nil {
			return
		}
		// It was surplus, and is wanted again.
		committed := topology.InDrain(p.live.Object, node) && p.c.Status.StorageDrain.LayoutVersion > 0
		if topology.Retiring(node) && node.Status.CyclePhase == "" && !committed {
			delete(node.Annotations, topology.AnnotationRetire)
			delete(node.Annotations, core.AnnotationDrain)
		}

		spec := &node.Spec
		spec.Zone, spec.ZoneFrom, spec.Network = want.Spec.Zone, want.Spec.ZoneFrom, want.Spec.Network
		if optional.OrZero(spec.Capacity).Cmp(*optional.OrZero(want.Spec.Capacity)) != 0 {
			spec.Capacity = want.Spec.Capacity
		}
		if !sets.New(spec.Tags...).Equal(sets.New(want.Spec.Tags...)) {
			spec.Tags = want.Spec.Tags
		}
		have, wanted := optional.OrZero(spec.Storage), optional.OrZero(want.Spec.Storage)
		grow(have.Metadata, wanted.Metadata)
		grow(have.Data, wanted.Data)
		for i := range min(len(have.DataPaths), len(wanted.DataPaths)) {
			grow(&have.DataPaths[i], &wanted.DataPaths[i])
		}
	})
}

func grow(have, want *v1beta1.NodeVolume) {
	if have != nil && have.ExistingClaim == "" && have.Size != nil && have.Size.Cmp(*optional.OrZero(optional.OrZero(want).Size)) < 0 {
		have.Size = want.Size
	}
}
