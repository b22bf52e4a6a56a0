package render

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

const minCapacity = 1024

// SlotNode returns the GarageNode that fills one ordinal of an Auto tier. Its name is the slot's, unless the node is
// the successor of a cycled one. Pod settings are left out: every node inherits its tier's.
func (c Cluster) SlotNode(tier string, ordinal int, name string) *v1beta1.GarageNode {
	node := c.generatedNode(name, tier)
	node.Labels[core.LabelAutoNodeSlot] = topology.SlotName(c.Name, tier, ordinal)
	node.Spec.Tags = append(node.Spec.Tags, name+"-0")

	address := optional.OrZero(c.Spec.Gateway).RPCPublicAddr
	if tier == core.TierGateway {
		node.Spec.Gateway = true
		node.Spec.Storage = &v1beta1.NodeStorage{Metadata: c.gatewayMetadata()}
	} else {
		address = c.Spec.Storage.RPCPublicAddr
		node.Spec.Storage, node.Spec.Capacity, node.Spec.ZoneFrom = c.slotStorage(), c.slotCapacity(), c.Spec.ZoneFrom
	}
	if address != "" {
		node.Spec.Network = &v1beta1.NodeNetwork{RPCPublicAddr: topology.FillOrdinal(address, ordinal)}
	}
	return node.DeepCopy()
}

func (c Cluster) generatedNode(name, tier string) *v1beta1.GarageNode {
	meta := c.Meta(name)
	meta.Labels = map[string]string{
		core.LabelAppManagedBy: core.ManagedByOnNodes, core.LabelCluster: c.Name, core.LabelTier: tier,
	}
	meta.Finalizers = []string{core.FinalizerNode}
	return &v1beta1.GarageNode{ObjectMeta: meta, Spec: v1beta1.GarageNodeSpec{
		ClusterRef: core.ClusterReference{Name: c.Name}, Zone: c.Zone(),
		Tags: append([]string{topology.ClusterTag(c.Namespace, c.Name), topology.TagTier + tier},
			c.Spec.DefaultNodeTags...),
	}}
}

func nodeVolume(source v1beta2.VolumeSource, fallback resource.Quantity) *v1beta1.NodeVolume {
	volume := &v1beta1.NodeVolume{
		ClaimOptions: source.ClaimOptions, Type: cmp.Or(source.Type, core.VolumeClaim), Size: source.Size,
	}
	if volume.Type == core.VolumeClaim {
		volume.Size = cmp.Or(volume.Size, &fallback)
	}
	return volume
}

func (c Cluster) gatewayMetadata() *v1beta1.NodeVolume {
	return nodeVolume(optional.OrZero(c.Spec.Gateway.Metadata).VolumeSource, defaultGatewaySize)
}

func (c Cluster) slotStorage() *v1beta1.NodeStorage {
	data := optional.OrZero(c.Spec.Storage.Data)
	storage := &v1beta1.NodeStorage{
		Metadata: nodeVolume(optional.OrZero(c.Spec.Storage.Metadata).VolumeSource, defaultSize),
	}
	if len(data.Paths) == 0 {
		storage.Data = nodeVolume(data.VolumeSource, defaultSize)
	}
	for _, path := range data.Paths {
		source := *optional.OrZero(path.Volume)
		source.Size = cmp.Or(source.Size, path.Capacity, data.Size)
		if source.Type != core.VolumeEmptyDir {
			source.ClaimOptions = core.ClaimOptions{
				StorageClassName: cmp.Or(source.StorageClassName, data.StorageClassName),
				AccessModes:      override(source.AccessModes, data.AccessModes),
				Selector:         cmp.Or(source.Selector, data.Selector),
				Labels:           merged(data.Labels, source.Labels),
				Annotations:      merged(data.Annotations, source.Annotations),

				VolumeAttributesClassName: source.VolumeAttributesClassName,
				DataSourceRef:             source.DataSourceRef,
			}
		}
		volume := nodeVolume(source, defaultSize)
		volume.Path, volume.ReadOnly = path.Path, path.ReadOnly
		storage.DataPaths = append(storage.DataPaths, *volume)
	}
	return storage
}

func (c Cluster) slotCapacity() *resource.Quantity {
	data := optional.OrZero(c.Spec.Storage.Data)
	var paths int64
	for _, path := range data.Paths {
		paths += byteCount(cmp.Or(path.Capacity, optional.OrZero(path.Volume).Size))
	}
	whole := cmp.Or(byteCount(data.Size), paths, byteCount(new(defaultSize)))
	share := int64(100 - c.Spec.Storage.CapacityReservePercent)
	// The division is split in two so that the product cannot overflow.
	return resource.NewQuantity(max(minCapacity, whole/100*share+whole%100*share/100), resource.BinarySI)
}

// SlotOwner returns the metadata by which a node is known to be one that the cluster generated.
func (c Cluster) SlotOwner() *metav1.ObjectMeta { return &c.generatedNode("", "").ObjectMeta }
