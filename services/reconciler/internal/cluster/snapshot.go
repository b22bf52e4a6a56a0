package cluster

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/diagnosis"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// snapshot is a cluster and everything that belongs to it, as plain values.
type snapshot struct {
	Settings
	cluster *v1beta2.GarageCluster
	// target is the cluster that an edge's connectTo.clusterRef names, if that exists.
	target *v1beta2.GarageCluster

	nodes        named[v1beta1.GarageNode]
	pods         named[corev1.Pod]
	statefulSets named[appsv1.StatefulSet]
	daemonSets   named[appsv1.DaemonSet]
	services     named[corev1.Service]
	budgets      named[policyv1.PodDisruptionBudget]
	configMaps   named[corev1.ConfigMap]
	monitors     named[render.ServiceMonitor]
	// claims and secrets also hold those that the specs name, whoever made them.
	claims  named[corev1.PersistentVolumeClaim]
	secrets named[corev1.Secret]
	// hosts are the Kubernetes Nodes. They are read only for a cluster with pools.
	hosts named[corev1.Node]

	// monitorsUnread is why the ServiceMonitors could not be listed.
	monitorsUnread error
	// clues says why Pods are not running. Its Claims are left out.
	clues diagnosis.Clues
}

// named holds objects of one kind, in the order of their names.
type named[T any] []*T

// get returns an object, or nil.
func (n named[T]) get(name string) *T {
	i, found := slices.BinarySearchFunc(n, name, func(object *T, name string) int {
		return strings.Compare(metaOf(object).GetName(), name)
	})
	if !found {
		return nil
	}
	return n[i]
}

// where returns the objects that match.
func (n named[T]) where(matches func(*T) bool) named[T] {
	return slices.DeleteFunc(slices.Clone(n), func(object *T) bool { return !matches(object) })
}

func (n named[T]) metas() (objects []metav1.Object) {
	for _, object := range n {
		objects = append(objects, metaOf(object))
	}
	return objects
}

func metaOf[T any](object *T) metav1.Object { return any(object).(metav1.Object) }

func deepCopy[T any](object *T) *T { return any(any(object).(runtime.Object).DeepCopyObject()).(*T) }

// defaults returns the generation of defaults that the cluster has.
func (s snapshot) defaults() int {
	return render.DefaultsOf(s.cluster, s.nodes, append(s.statefulSets.metas(), s.daemonSets.metas()...), s.claims.metas())
}

func (s snapshot) deleting() bool { return s.cluster.DeletionTimestamp != nil }

// destroying reports whether the cluster is deleted, and has no data left to hand to other sites first.
func (s snapshot) destroying() bool {
	return s.deleting() && (!topology.DrainsSite(s.cluster) || s.siteDrained())
}

func (s snapshot) siteDrained() bool { return nodemodel.SiteDrained(s.cluster, s.nodes) }

// controls reports whether the cluster, or one of its nodes, is an object's controller.
func (s snapshot) controls(object metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && (owner.UID == s.cluster.UID || owner.UID == optional.OrZero(s.nodes.get(owner.Name)).UID)
}

// targetOrFault returns the cluster that an edge's connectTo.clusterRef names.
func (s snapshot) targetOrFault() (*v1beta2.GarageCluster, error) {
	if s.target != nil {
		return s.target, nil
	}
	ref := kube.Ref{Namespace: s.cluster.Namespace, Name: targetName(s.cluster)}
	cause := fmt.Sprintf("spec.connectTo.clusterRef names GarageCluster %q, which does not exist", ref.Name)
	return nil, fault.Waiting(reason.ClusterNotFound, cause, "create it").For(core.KindCluster, ref)
}

func targetName(c *v1beta2.GarageCluster) string {
	return optional.OrZero(optional.OrZero(c.Spec.ConnectTo).ClusterRef).Name
}

// mountedVolumes returns the volumes of every Pod and every Pod template.
func (s snapshot) mountedVolumes() (volumes []corev1.Volume) {
	for _, pod := range s.pods {
		volumes = append(volumes, pod.Spec.Volumes...)
	}
	for _, set := range s.statefulSets {
		volumes = append(volumes, set.Spec.Template.Spec.Volumes...)
	}
	for _, set := range s.daemonSets {
		volumes = append(volumes, set.Spec.Template.Spec.Volumes...)
	}
	return volumes
}

// configIn returns the object behind a volume, which may or may not hold a garage.toml.
func (s snapshot) configIn(volume corev1.Volume) render.Config {
	return render.Config{
		ConfigMap: s.configMaps.get(optional.OrZero(volume.ConfigMap).Name),
		Secret:    s.secrets.get(optional.OrZero(volume.Secret).SecretName),
	}
}
