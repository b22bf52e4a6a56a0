package render

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

var (
	defaultSize        = resource.MustParse("10Gi")
	defaultGatewaySize = resource.MustParse("1Gi")
)

// Volume is one directory in which a node keeps its metadata or its blocks.
type Volume struct {
	v1beta1.NodeVolume
	Name, MountPath string
	// Claim is the name of the claim behind it, or empty for an EmptyDir.
	Claim string
}

// Generated reports whether the volume's claim is made from a template, rather than brought by the user.
func (v Volume) Generated() bool { return v.Claim != "" && v.ExistingClaim == "" }

// Volumes lists the volumes of a node that has a StatefulSet, metadata first.
func Volumes(node *v1beta1.GarageNode) []Volume {
	if node.Spec.External != nil || node.Backing() != v1beta1.BackingStatefulSet {
		return nil
	}
	storage, pod := optional.OrZero(node.Spec.Storage), node.Name+"-0"
	volumes := []Volume{volume("metadata", metadataDir, pod, *optional.OrZero(storage.Metadata))}
	if node.Spec.Gateway {
		return volumes
	}
	if len(storage.DataPaths) == 0 {
		return append(volumes, volume("data", dataDir, pod, *optional.OrZero(storage.Data)))
	}
	for i, spec := range storage.DataPaths {
		name := fmt.Sprintf("data-%d", i)
		volumes = append(volumes, volume(name, cmp.Or(spec.Path, "/data/"+name), pod, spec))
	}
	return volumes
}

// SlotMetadataClaim returns the name of the metadata claim of a cluster's generated storage node.
func SlotMetadataClaim(cluster string, ordinal int) string {
	return "metadata-" + topology.SlotName(cluster, core.TierStorage, ordinal) + "-0"
}

// NodeOfMetadataClaim returns the name of the node that a generated metadata claim was made for.
func NodeOfMetadataClaim(claim string) string {
	return strings.TrimSuffix(strings.TrimPrefix(claim, "metadata-"), "-0")
}

func volume(name, mountPath, pod string, spec v1beta1.NodeVolume) Volume {
	v := Volume{NodeVolume: spec, Name: name, MountPath: mountPath}
	if spec.Type != core.VolumeEmptyDir {
		v.Claim = cmp.Or(spec.ExistingClaim, name+"-"+pod)
	}
	if v.Generated() {
		v.Size = cmp.Or(v.Size, new(defaultSize))
	}
	return v
}

// attach mounts a volume, and returns its claim template if it needs one.
func (p *pod) attach(v Volume, annotations map[string]string) []corev1.PersistentVolumeClaim {
	// A read-only data path is mounted writable all the same: Garage keeps a marker there, and moves blocks off it.
	mount := corev1.VolumeMount{Name: v.Name, MountPath: v.MountPath}
	switch {
	case v.Claim == "":
		p.mount(mount, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: v.Size}})
		return nil
	case !v.Generated():
		p.mount(mount, corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: v.Claim},
		})
		return nil
	}
	p.mounts = append(p.mounts, mount)
	modes := v.AccessModes
	if len(modes) == 0 {
		modes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	return []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{
			Name: v.Name, Labels: merged(v.Labels, p.labels), Annotations: merged(v.Annotations, annotations),
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: modes, StorageClassName: v.StorageClassName, Selector: v.Selector,
			VolumeAttributesClassName: v.VolumeAttributesClassName, DataSourceRef: localSource(v.DataSourceRef),
			Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *v.Size}},
		},
	}}
}

// localSource leaves out the namespace, which is the claim's own. Stating it would need a feature gate.
func localSource(source *corev1.TypedObjectReference) *corev1.TypedObjectReference {
	if source == nil {
		return nil
	}
	return &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
}
