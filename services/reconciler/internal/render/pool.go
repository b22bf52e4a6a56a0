package render

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

const (
	annotationActivationLabel = core.Group + "/node-local-pool-activation-label"
	annotationActivationValue = core.Group + "/node-local-pool-activation-value"
)

// Activation is the label that makes a pool's Pod run on a Kubernetes Node. The DaemonSet selects on this and not on
// the pool's selector, so that a member keeps running while it is drained.
type Activation struct{ Label, Value string }

// Activation returns a pool's label: the one that its DaemonSet states, or a new one if that is nil.
func (c Cluster) Activation(pool string, have *appsv1.DaemonSet) Activation {
	stated := optional.OrZero(have).Annotations
	label := fmt.Sprintf("%s/gc-%s-node-local-pool-%s", core.Group,
		topology.Digest(c.Namespace+"/"+c.Name+"/"+string(c.UID), 16), topology.Digest(pool, 16))
	return Activation{cmp.Or(stated[annotationActivationLabel], label), cmp.Or(stated[annotationActivationValue], "true")}
}

// PoolDaemonSet returns the workload of a pool, and the configuration that it mounts.
func (c Cluster) PoolDaemonSet(pool v1beta2.NodeLocalPool, activation Activation) (*appsv1.DaemonSet, Config) {
	selector := merged(c.tierSelector(core.TierStorage), map[string]string{
		core.LabelNodeLocalPool: pool.Name, core.LabelStorageGroup: "node-local",
	})
	p, own := c.basePod(), optional.OrZero(pool.PodTemplate)
	p.overlay(own.PodSettings, core.Environment{Env: own.Env, EnvFrom: own.EnvFrom})
	p.labels = merged(c.labels(core.TierStorage), selector)
	p.nodeSelector = map[string]string{activation.Label: activation.Value}

	settings := c.storageSettings()
	p.mountHost("metadata", metadataDir, pool.Metadata)
	if pool.Data != nil {
		p.mountHost("data", dataDir, *pool.Data)
	}
	for i, path := range pool.DataPaths {
		p.mountHost(fmt.Sprintf("data-%d", i), path.Path, v1beta2.HostPath{
			HostPath: path.HostPath, HostPathType: path.HostPathType,
		})
		settings.dataDirs = append(settings.dataDirs, dataDirAt(path.Path, path.Capacity, path.ReadOnly))
	}
	name := topology.DNSLabel(c.Name+"-storage-"+pool.Name, 63)
	p.config = c.config(c.Meta(name+"-config"), c.toml(settings))

	meta := c.Meta(name)
	meta.Labels = p.labels
	meta.Annotations = map[string]string{
		annotationActivationLabel: activation.Label, annotationActivationValue: activation.Value,
	}
	c.recordDefaults(&meta)
	return &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: c.template(p),
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType},
	}}, p.config
}

// mountHost mounts a host directory. One that must already exist also needs its marker file, so that a disk that
// failed to mount stops the Pod instead of giving it the empty directory underneath.
func (p *pod) mountHost(name, mountPath string, host v1beta2.HostPath) {
	kind := cmp.Or(host.HostPathType, corev1.HostPathDirectory)
	p.mount(corev1.VolumeMount{Name: name, MountPath: mountPath},
		corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: host.HostPath, Type: &kind}})
	if kind == corev1.HostPathDirectory {
		p.mount(corev1.VolumeMount{
			Name: name + "-marker", MountPath: "/var/run/garage-volume-markers/" + name, ReadOnly: true,
		},
			corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{
					Path: host.HostPath + "/.garage-volume-id", Type: new(corev1.HostPathFile),
				},
			})
	}
}

// PoolNode returns the GarageNode of a pool's member on one Kubernetes Node.
func (c Cluster) PoolNode(pool v1beta2.NodeLocalPool, host string) *v1beta1.GarageNode {
	node := c.generatedNode(topology.DNSLabel(c.Name+"-node-local-"+pool.Name+"-"+host, topology.LongestNodeName),
		core.TierStorage)
	node.Labels[core.LabelNodeLocalPool], node.Labels[core.LabelKubernetesNode] = pool.Name, HostLabel(host)
	node.Spec.Backing, node.Spec.NodeLocalPoolName, node.Spec.KubernetesNodeName = v1beta1.BackingNodeLocalPool,
		pool.Name, host
	node.Spec.Capacity, node.Spec.ZoneFrom = &pool.Capacity, c.Spec.ZoneFrom
	node.Spec.Tags = append(node.Spec.Tags, topology.TagPool+pool.Name, topology.TagKubernetesNode+host)
	return node
}

// HostLabel returns the name of a Kubernetes Node as a label value.
func HostLabel(host string) string {
	if len(host) > 63 {
		return "sha256-" + topology.Digest(host, 24)
	}
	return host
}
