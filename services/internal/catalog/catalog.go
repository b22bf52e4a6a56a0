// Package catalog names the Kubernetes resources that the services read and write.
package catalog

import (
	"slices"

	internalv1alpha1 "k8s.io/api/apiserverinternal/v1alpha1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Garage's kinds, at their storage versions.
var (
	Cluster    = kube.Namespaced[v1beta2.GarageCluster](core.Group, "v1beta2", core.KindCluster, "garageclusters")
	Bucket     = kube.Namespaced[v1beta1.GarageBucket](core.Group, "v1beta1", core.KindBucket, "garagebuckets")
	Key        = kube.Namespaced[v1beta1.GarageKey](core.Group, "v1beta1", core.KindKey, "garagekeys")
	Node       = kube.Namespaced[v1beta1.GarageNode](core.Group, "v1beta1", core.KindNode, "garagenodes")
	AdminToken = kube.Namespaced[v1beta1.GarageAdminToken](core.Group, "v1beta1", core.KindAdminToken, "garageadmintokens")
	Grant      = kube.Namespaced[v1beta1.GarageReferenceGrant](core.Group, "v1beta1", core.KindGrant, "garagereferencegrants")
)

// The kinds that decide whether an upgrade is safe. The last two are not ours, and may not be served.
var (
	StorageReport     = kube.ClusterScoped[pitcrewapi.StorageReport](pitcrewapi.GroupVersion.Group, "v1", "StorageReport", "storagereports")
	UpgradeCondition  = kube.ClusterScoped[pitcrewapi.UpgradeCondition](pitcrewapi.GroupVersion.Group, "v1", "UpgradeCondition", "upgradeconditions")
	StorageVersion    = kube.ClusterScoped[internalv1alpha1.StorageVersion](internalv1alpha1.GroupName, "v1alpha1", "StorageVersion", "storageversions")
	OperatorCondition = kube.Namespaced[olm.OperatorCondition]("operators.coreos.com", "v2", "OperatorCondition", "operatorconditions")
)

// Reservation is Kubeform's kind, whose CRD is optional.
var Reservation = kube.Namespaced[kubeform.ComputeReservation](kubeform.GroupVersion.Group, "v1alpha1", "ComputeReservation", "computereservations")

// Own lists the kinds whose CRDs Pitcrew installs.
var Own = []kube.Type{
	Cluster.Type, Node.Type, Bucket.Type, Key.Type, AdminToken.Type, Grant.Type,
	StorageReport.Type, UpgradeCondition.Type, Reservation.Type,
}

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

// StreamOf returns the stream that carries a kind's changes.
func StreamOf(t kube.Type) feed.Stream {
	if slices.Contains(Public, t) {
		return feed.Changes
	}
	return bus.Internal
}
