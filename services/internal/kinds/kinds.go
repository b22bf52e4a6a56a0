// Package kinds names the Kubernetes resources that the services read and write.
package kinds

import (
	registrationv1 "k8s.io/api/admissionregistration/v1"
	internalv1alpha1 "k8s.io/api/apiserverinternal/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/olm"
)

// Garage's kinds, at their storage versions.
var (
	Cluster    = namespaced[v1beta2.GarageCluster](core.Group, "v1beta2", core.KindCluster, "garageclusters")
	Bucket     = namespaced[v1beta1.GarageBucket](core.Group, "v1beta1", core.KindBucket, "garagebuckets")
	Key        = namespaced[v1beta1.GarageKey](core.Group, "v1beta1", core.KindKey, "garagekeys")
	Node       = namespaced[v1beta1.GarageNode](core.Group, "v1beta1", core.KindNode, "garagenodes")
	AdminToken = namespaced[v1beta1.GarageAdminToken](core.Group, "v1beta1", core.KindAdminToken, "garageadmintokens")
	Grant      = namespaced[v1beta1.GarageReferenceGrant](core.Group, "v1beta1", core.KindGrant, "garagereferencegrants")
)

// The kinds that decide whether an upgrade is safe. The last two are not ours, and may not be served.
var (
	StorageReport     = clusterScoped[pitcrewapi.StorageReport](pitcrewapi.GroupVersion.Group, "v1", "StorageReport", "storagereports")
	UpgradeCondition  = clusterScoped[pitcrewapi.UpgradeCondition](pitcrewapi.GroupVersion.Group, "v1", "UpgradeCondition", "upgradeconditions")
	StorageVersion    = clusterScoped[internalv1alpha1.StorageVersion](internalv1alpha1.GroupName, "v1alpha1", "StorageVersion", "storageversions")
	OperatorCondition = namespaced[olm.OperatorCondition]("operators.coreos.com", "v2", "OperatorCondition", "operatorconditions")
)

// Reservation is Kubeform's kind, whose CRD is optional.
var Reservation = namespaced[kubeform.ComputeReservation](kubeform.GroupVersion.Group, "v1alpha1", "ComputeReservation", "computereservations")

// Own lists the kinds whose CRDs Pitcrew installs.
var Own = []kube.Type{
	Cluster.Type, Node.Type, Bucket.Type, Key.Type, AdminToken.Type, Grant.Type,
	StorageReport.Type, UpgradeCondition.Type, Reservation.Type,
}

// Kubernetes' own kinds.
var (
	Secret           = namespaced[corev1.Secret]("", "v1", "Secret", "secrets")
	ConfigMap        = namespaced[corev1.ConfigMap]("", "v1", "ConfigMap", "configmaps")
	Pod              = namespaced[corev1.Pod]("", "v1", "Pod", "pods")
	Service          = namespaced[corev1.Service]("", "v1", "Service", "services")
	Claim            = namespaced[corev1.PersistentVolumeClaim]("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims")
	Event            = namespaced[corev1.Event]("", "v1", "Event", "events")
	StatefulSet      = namespaced[appsv1.StatefulSet]("apps", "v1", "StatefulSet", "statefulsets")
	DaemonSet        = namespaced[appsv1.DaemonSet]("apps", "v1", "DaemonSet", "daemonsets")
	DisruptionBudget = namespaced[policyv1.PodDisruptionBudget]("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets")
	Lease            = namespaced[coordinationv1.Lease]("coordination.k8s.io", "v1", "Lease", "leases")
	Role             = namespaced[rbacv1.Role](rbacv1.GroupName, "v1", "Role", "roles")
	RoleBinding      = namespaced[rbacv1.RoleBinding](rbacv1.GroupName, "v1", "RoleBinding", "rolebindings")

	Namespace          = clusterScoped[corev1.Namespace]("", "v1", "Namespace", "namespaces")
	KubernetesNode     = clusterScoped[corev1.Node]("", "v1", "Node", "nodes")
	ClusterRole        = clusterScoped[rbacv1.ClusterRole](rbacv1.GroupName, "v1", "ClusterRole", "clusterroles")
	ClusterRoleBinding = clusterScoped[rbacv1.ClusterRoleBinding](rbacv1.GroupName, "v1", "ClusterRoleBinding", "clusterrolebindings")
	CRD                = clusterScoped[apiextensionsv1.CustomResourceDefinition](apiextensionsv1.GroupName, "v1", "CustomResourceDefinition", "customresourcedefinitions")
	ValidatingWebhooks = clusterScoped[registrationv1.ValidatingWebhookConfiguration](registrationv1.GroupName, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
	MutatingWebhooks   = clusterScoped[registrationv1.MutatingWebhookConfiguration](registrationv1.GroupName, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
)

// Public lists the kinds on the public feed. Every other kind that is watched goes to the internal stream.
var Public = []kube.Type{
	Cluster.Type,
	Node.Type,
	Bucket.Type,
	Key.Type,
	AdminToken.Type,
	Grant.Type,
	StorageVersion.Type,
	StorageReport.Type,
	OperatorCondition.Type,
	UpgradeCondition.Type,
	Reservation.Type,
}

func namespaced[T any](group, version, kind, plural string) kube.Resource[T] {
	return kube.Resource[T]{Type: kube.Type{Group: group, Version: version, Kind: kind, Plural: plural}}
}

func clusterScoped[T any](group, version, kind, plural string) kube.Resource[T] {
	r := namespaced[T](group, version, kind, plural)
	r.ClusterScoped = true
	return r
}
