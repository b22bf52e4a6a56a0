package render

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// NodeStatefulSet returns the workload of one node, and the configuration that it mounts. claimSizes gives the
// capacity of data paths that are existing claims and state no size.
//
// Its claims are always retained: the reconciler applies the retention policy itself, once the node is empty.
func (c Cluster) NodeStatefulSet(
	node *v1beta1.GarageNode, claimSizes map[string]resource.Quantity,
) (*appsv1.StatefulSet, Config) {
	p := c.nodePod(node)
	p.config = c.nodeConfig(node, claimSizes)
	var claims []corev1.PersistentVolumeClaim
	for _, v := range Volumes(node) {
		claims = append(claims, p.attach(v, map[string]string{core.AnnotationGarageNodeUID: string(node.UID)})...)
	}
	set := c.statefulSet(c.nodeMeta(node, node.Name), nodeSelector(node), p, claims)
	set.Spec.Replicas = new(int32(1))
	set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		WhenScaled:  appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
	}
	return set, p.config
}

func (c Cluster) nodePod(node *v1beta1.GarageNode) pod {
	p, spec := c.storagePod(), node.Spec
	if spec.Gateway {
		p = c.gatewayPod()
	}
	p.overlay(spec.PodSettings, spec.Environment)
	p.labels = c.nodeLabels(node)
	if spec.NodeSelector != nil {
		p.nodeSelector = spec.NodeSelector
	}
	p.image = c.NodeImage(node)
	p.pullPolicy = cmp.Or(spec.ImagePullPolicy, p.pullPolicy)
	p.pullSecrets = override(spec.ImagePullSecrets, p.pullSecrets)
	p.serviceAccount = cmp.Or(spec.ServiceAccountName, p.serviceAccount)
	logging := optional.OrZero(spec.Logging)
	p.logging.Level = cmp.Or(logging.Level, p.logging.Level)
	p.logging.Syslog = ptr.Deref(logging.Syslog, p.logging.Syslog)
	p.logging.Journald = ptr.Deref(logging.Journald, p.logging.Journald)
	return p
}

// nodeConfig returns the cluster's shared configuration, unless the node needs one of its own.
func (c Cluster) nodeConfig(node *v1beta1.GarageNode, claimSizes map[string]resource.Quantity) Config {
	shared := c.storageSettings()
	shared.publicAddr = c.Addresses[c.Name]

	settings, own := shared, optional.OrZero(node.Spec.Storage)
	if node.Spec.Gateway {
		settings = nodeSettings{}
	}
	settings.publicAddr = cmp.Or(c.Addresses[node.Name], settings.publicAddr)
	settings.metadataFsync = ptr.Deref(own.MetadataFsync, settings.metadataFsync)
	settings.dataFsync = ptr.Deref(own.DataFsync, settings.dataFsync)
	settings.snapshotsDir = cmp.Or(own.MetadataSnapshotsDir, settings.snapshotsDir)
	settings.snapshotInterval = cmp.Or(own.MetadataAutoSnapshotInterval, settings.snapshotInterval)
	if len(own.DataPaths) > 0 {
		for _, v := range Volumes(node)[1:] {
			capacity := cmp.Or(v.Size, new(defaultSize))
			if size, known := claimSizes[v.Claim]; known && v.Size == nil {
				capacity = &size
			}
			settings.dataDirs = append(settings.dataDirs, dataDirAt(v.MountPath, capacity, v.ReadOnly))
		}
	}

	text := c.toml(settings)
	if !node.Spec.Gateway && text == c.toml(shared) {
		return c.config(c.Meta(c.Name+"-config"), text)
	}
	return c.config(c.nodeMeta(node, c.Name+"-nodecfg-"+node.Name+"-"+topology.Digest(string(node.UID), 8)), text)
}

// EdgeStatefulSet returns the workload of an Auto edge, and the configuration that it mounts. Its Pods hold no data,
// so Kubernetes rolls them.
func (c Cluster) EdgeStatefulSet() (*appsv1.StatefulSet, Config) {
	p, tier := c.gatewayPod(), c.Spec.Gateway
	p.labels = merged(c.labels(core.TierGateway), c.tierSelector(core.TierGateway))
	p.config = c.config(c.Meta(c.Name+"-config"), c.toml(nodeSettings{publicAddr: c.Addresses[c.Name]}))
	meta := c.Meta(c.Name + "-gateway")
	meta.Labels = p.labels
	claims := p.attach(c.EdgeVolume(0), nil)

	set := c.statefulSet(meta, c.tierSelector(core.TierGateway), p, claims)
	set.Spec.Replicas = new(tier.Replicas)
	set.Spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
	type policy = appsv1.PersistentVolumeClaimRetentionPolicyType
	retention := optional.OrZero(tier.PVCRetentionPolicy)
	set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenDeleted: cmp.Or(policy(retention.WhenDeleted), appsv1.DeletePersistentVolumeClaimRetentionPolicyType),
		WhenScaled:  cmp.Or(policy(retention.WhenScaled), appsv1.DeletePersistentVolumeClaimRetentionPolicyType),
	}
	return set, p.config
}

// EdgeVolume returns the metadata volume of one of an edge's Pods.
func (c Cluster) EdgeVolume(ordinal int) Volume {
	return volume("metadata", metadataDir, topology.SlotName(c.Name, core.TierGateway, ordinal), *c.gatewayMetadata())
}

func (c Cluster) statefulSet(
	meta metav1.ObjectMeta, selector map[string]string, p pod, claims []corev1.PersistentVolumeClaim,
) *appsv1.StatefulSet {
	c.recordDefaults(&meta)
	for i := range claims {
		c.recordDefaults(&claims[i].ObjectMeta)
	}
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		ServiceName: c.Name + "-headless", PodManagementPolicy: appsv1.ParallelPodManagement,
		Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: c.template(p), VolumeClaimTemplates: claims,
	}}
}
