package kube

import (
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Kubernetes' own kinds.
var (
	Secret    = Namespaced[corev1.Secret]("", "v1", "Secret", "secrets")
	ConfigMap = Namespaced[corev1.ConfigMap]("", "v1", "ConfigMap", "configmaps")
	Pod       = Namespaced[corev1.Pod]("", "v1", "Pod", "pods")
	Service   = Namespaced[corev1.Service]("", "v1", "Service", "services")
	Claim     = Namespaced[corev1.PersistentVolumeClaim]("", "v1", "PersistentVolumeClaim",
		"persistentvolumeclaims")
	Event            = Namespaced[corev1.Event]("", "v1", "Event", "events")
	StatefulSet      = Namespaced[appsv1.StatefulSet]("apps", "v1", "StatefulSet", "statefulsets")
	DaemonSet        = Namespaced[appsv1.DaemonSet]("apps", "v1", "DaemonSet", "daemonsets")
	DisruptionBudget = Namespaced[policyv1.PodDisruptionBudget]("policy", "v1", "PodDisruptionBudget",
		"poddisruptionbudgets")
	Lease       = Namespaced[coordinationv1.Lease]("coordination.k8s.io", "v1", "Lease", "leases")
	Role        = Namespaced[rbacv1.Role](rbacv1.GroupName, "v1", "Role", "roles")
	RoleBinding = Namespaced[rbacv1.RoleBinding](rbacv1.GroupName, "v1", "RoleBinding", "rolebindings")

	Namespace          = ClusterScoped[corev1.Namespace]("", "v1", "Namespace", "namespaces")
	Node               = ClusterScoped[corev1.Node]("", "v1", "Node", "nodes")
	ClusterRole        = ClusterScoped[rbacv1.ClusterRole](rbacv1.GroupName, "v1", "ClusterRole", "clusterroles")
	ClusterRoleBinding = ClusterScoped[rbacv1.ClusterRoleBinding](rbacv1.GroupName, "v1", "ClusterRoleBinding",
		"clusterrolebindings")
	CRD = ClusterScoped[apiextensionsv1.CustomResourceDefinition](apiextensionsv1.GroupName, "v1",
		"CustomResourceDefinition", "customresourcedefinitions")
	ValidatingWebhooks = ClusterScoped[registrationv1.ValidatingWebhookConfiguration](registrationv1.GroupName, "v1",
		"ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
	MutatingWebhooks = ClusterScoped[registrationv1.MutatingWebhookConfiguration](registrationv1.GroupName, "v1",
		"MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
	AdmissionPolicy = ClusterScoped[registrationv1.ValidatingAdmissionPolicy](registrationv1.GroupName, "v1",
		"ValidatingAdmissionPolicy", "validatingadmissionpolicies")
	AdmissionPolicyBinding = ClusterScoped[registrationv1.ValidatingAdmissionPolicyBinding](registrationv1.GroupName,
		"v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")
)

// Namespaced describes a resource whose objects live in namespaces.
func Namespaced[T any](group, version, kind, plural string) Resource[T] {
	return Resource[T]{Type: Type{Group: group, Version: version, Kind: kind, Plural: plural}}
}

// ClusterScoped describes a resource whose objects have no namespace.
func ClusterScoped[T any](group, version, kind, plural string) Resource[T] {
	r := Namespaced[T](group, version, kind, plural)
	r.ClusterScoped = true
	return r
}
