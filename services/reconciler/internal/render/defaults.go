package render

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// The generations of defaults. What a released generation renders never changes, since that would restart Pods.
const (
	noDefaults = 0
	// safeDefaults adds a non-root user, spreading, requests, disruption budgets and snapshots.
	safeDefaults   = 1
	latestDefaults = safeDefaults
)

// garageUser is the user and group that distroless images call "nonroot". Garage's image has no users of its own.
const garageUser = 65532

// DefaultsOf returns the generation of defaults that a cluster has. The user's choice comes first, then the record on
// its workloads, then that on its claims, which outlive the cluster. Whatever exists without a record has none, and so
// has a cluster that starts on an existingClaim or from a dataSourceRef, whose files may be root's.
func DefaultsOf(
	cluster *v1beta2.GarageCluster, nodes []*v1beta1.GarageNode, workloads, claims []metav1.Object,
) int {
	if _, chosen := cluster.Annotations[core.AnnotationDefaults]; chosen {
		return recordedDefaults(cluster)
	}
	for _, objects := range [][]metav1.Object{workloads, claims} {
		var recorded []int
		for _, object := range objects {
			if object.GetDeletionTimestamp() == nil {
				recorded = append(recorded, recordedDefaults(object))
			}
		}
		if len(recorded) > 0 {
			return slices.Max(recorded)
		}
	}
	if optional.OrZero(optional.OrZero(cluster.Spec.Gateway).Metadata).DataSourceRef != nil { // An edge has no nodes.
		return noDefaults
	}
	for _, node := range nodes {
		if slices.ContainsFunc(Volumes(node), func(v Volume) bool { return v.ExistingClaim != "" || v.DataSourceRef != nil }) {
			return noDefaults
		}
	}
	return latestDefaults
}

func recordedDefaults(object metav1.Object) int {
	generation, _ := strconv.Atoi(object.GetAnnotations()[core.AnnotationDefaults]) // No record reads as 0.
	return generation
}

func (c Cluster) recordDefaults(meta *metav1.ObjectMeta) {
	if c.Defaults >= safeDefaults {
		meta.Annotations = merged(meta.Annotations, map[string]string{core.AnnotationDefaults: strconv.Itoa(c.Defaults)})
	}
}

// applyDefaults fills in the Pod settings that the user has left out. A setting that is stated is used whole.
func (c Cluster) applyDefaults(p *pod) {
	if c.Defaults < safeDefaults {
		return
	}
	p.Resources = cmp.Or(p.Resources, &corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("256Mi"),
	}})
	// A pool has one Pod on each Node already. Kubernetes gives a hostPath to no user, and "restricted" forbids it.
	if p.labels[core.LabelNodeLocalPool] == "" {
		c.spread(p)
		c.restrict(p)
	}
}

// spread has the Pods of a tier prefer different machines, unless the user has said how to place them.
func (c Cluster) spread(p *pod) {
	affinity := *optional.OrZero(p.Affinity)
	if affinity.PodAntiAffinity != nil || affinity.PodAffinity != nil || len(p.TopologySpreadConstraints) > 0 {
		return
	}
	// The tier label would not do, since a Pod lacks it while it is kept out of the Services.
	sameTier := metav1.LabelSelectorRequirement{Key: core.LabelStorageGroup, Operator: metav1.LabelSelectorOpExists}
	if p.labels[core.LabelStorageGroup] == "" {
		sameTier.Operator = metav1.LabelSelectorOpDoesNotExist
	}
	affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight: 100,
			PodAffinityTerm: corev1.PodAffinityTerm{
				TopologyKey: corev1.LabelHostname,
				LabelSelector: &metav1.LabelSelector{
					MatchLabels:      map[string]string{core.LabelAppName: "garage", core.LabelAppInstance: c.Name},
					MatchExpressions: []metav1.LabelSelectorRequirement{sameTier},
				},
			},
		}},
	}
	p.Affinity = &affinity
}

// restrict makes the Pod pass Pod Security's level "restricted". It leaves alone a Pod that its user runs as root.
func (c Cluster) restrict(p *pod) {
	container := optional.OrZero(p.ContainerSecurityContext)
	wantsRoot := container.RunAsUser != nil && *container.RunAsUser == 0 ||
		container.RunAsNonRoot != nil && !*container.RunAsNonRoot || *optional.OrZero(container.Privileged)
	defaulted := p.SecurityContext == nil && !wantsRoot
	if defaulted {
		p.SecurityContext = c.nonRoot()
	}
	// Root needs its capabilities to write to a directory that is another user's.
	if *optional.OrZero(optional.OrZero(p.SecurityContext).RunAsUser) != 0 {
		p.ContainerSecurityContext = cmp.Or(p.ContainerSecurityContext, &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		})
	}
	if defaulted && len(p.InitContainers)+len(p.ExtraContainers) > 0 {
		p.giveUserToGarageAlone()
	}
}

// giveUserToGarageAlone moves the Pod's user to the Garage container, so that the others run as their images say.
func (p *pod) giveUserToGarageAlone() {
	whole, garage := p.SecurityContext, p.ContainerSecurityContext.DeepCopy()
	garage.RunAsNonRoot = cmp.Or(garage.RunAsNonRoot, whole.RunAsNonRoot)
	garage.RunAsUser = cmp.Or(garage.RunAsUser, whole.RunAsUser)
	garage.RunAsGroup = cmp.Or(garage.RunAsGroup, whole.RunAsGroup)
	whole.RunAsNonRoot, whole.RunAsUser, whole.RunAsGroup = nil, nil, nil
	p.ContainerSecurityContext = garage
}

func (c Cluster) nonRoot() *corev1.PodSecurityContext {
	user := new(int64(garageUser))
	security := &corev1.PodSecurityContext{
		RunAsNonRoot: new(true), RunAsUser: user, RunAsGroup: user, FSGroup: user,
		// Otherwise Kubernetes would visit every block at every start.
		FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
		SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if slices.ContainsFunc(c.containerPorts(), func(port corev1.ContainerPort) bool { return port.ContainerPort < 1024 }) {
		security.Sysctls = []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}}
	}
	return security
}

func (c Cluster) snapshotInterval() string {
	stated := optional.OrZero(c.Spec.Storage).MetadataAutoSnapshotInterval
	if stated == "" && c.Defaults >= safeDefaults {
		return "6h"
	}
	return stated
}

// storageBudget gives a cluster with pools no default. Kubernetes cannot count a DaemonSet's Pods for a budget, and
// would refuse every eviction.
func (c Cluster) storageBudget() *v1beta2.DisruptionBudget {
	if c.Spec.Storage == nil || len(c.Pools()) > 0 {
		return optional.OrZero(c.Spec.Storage).PodDisruptionBudget
	}
	return c.orDefaultBudget(c.Spec.Storage.PodDisruptionBudget)
}

func (c Cluster) gatewayBudget() *v1beta2.DisruptionBudget {
	if c.Spec.Gateway == nil {
		return nil
	}
	return c.orDefaultBudget(c.Spec.Gateway.PodDisruptionBudget)
}

func (c Cluster) orDefaultBudget(stated *v1beta2.DisruptionBudget) *v1beta2.DisruptionBudget {
	if stated == nil && c.Defaults >= safeDefaults {
		return &v1beta2.DisruptionBudget{}
	}
	return stated
}
