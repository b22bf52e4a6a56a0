// Package watched lists what the watcher watches, and how much of each kind reaches the bus.
package watched

import (
	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/summary"
)

// Entry is one watched kind.
type Entry struct {
	kube.Type
	// Selector limits the watch by label.
	Selector string
	// MetadataOnly keeps everything but metadata inside the API server.
	MetadataOnly bool
	// Keep, unless nil, lists the only paths that are published besides the object's identity.
	Keep []string
	// EveryVersion makes any write a change, for a kind whose content is not kept.
	EveryVersion bool
	// Optional treats a refusal to list the kind as its not being served.
	Optional bool
	// OlderVersion, if set, is watched where the API server does not offer Version. Its objects must fit Version.
	OlderVersion string
	// Summarize is set for a public kind.
	Summarize func(objectJSON []byte) (*pitcrewv1.Summary, error)
}

func owned(paths ...string) []string {
	return append(paths, "metadata.labels", "metadata.annotations", "metadata.ownerReferences", "metadata.finalizers")
}

// Entries is every watched kind.
var Entries = []Entry{
	{Type: catalog.Cluster.Type, Summarize: summary.From(summary.Cluster)},
	{Type: catalog.Node.Type, Summarize: summary.From(summary.Node)},
	{Type: catalog.Bucket.Type, Summarize: summary.From(summary.Bucket)},
	{Type: catalog.Key.Type, Summarize: summary.From(summary.Key)},
	{Type: catalog.AdminToken.Type, Summarize: summary.From(summary.AdminToken)},
	{Type: catalog.Grant.Type, Summarize: summary.From(summary.Grant)},
	{Type: catalog.StorageVersion.Type, Summarize: summary.From(summary.StorageVersion), Optional: true},
	{Type: catalog.StorageReport.Type, Summarize: summary.From(summary.StorageReport)},
	{Type: catalog.OperatorCondition.Type, Summarize: summary.From(summary.OperatorCondition), Optional: true, OlderVersion: "v1"},
	{Type: catalog.UpgradeCondition.Type, Summarize: summary.From(summary.UpgradeCondition)},
	{Type: catalog.Reservation.Type, Summarize: summary.From(summary.Reservation), Optional: true},

	{Type: kube.Secret.Type, MetadataOnly: true, Keep: []string{}, EveryVersion: true},
	{Type: kube.CRD.Type, MetadataOnly: true, Keep: []string{}, EveryVersion: true},
	{Type: kube.Namespace.Type, MetadataOnly: true, Keep: []string{"metadata.labels"}},
	{Type: kube.Node.Type, MetadataOnly: true, Keep: []string{"metadata.labels", "metadata.annotations"}, Optional: true},

	{Type: kube.Pod.Type, Selector: core.LabelAppManagedBy + "=" + core.ManagedBy, Keep: owned("spec.nodeName", "spec.schedulingGates",
		"status.phase", "status.podIP", "status.podIPs", "status.conditions", "status.containerStatuses")},
	{Type: kube.StatefulSet.Type, Selector: core.LabelCluster, Keep: owned("spec.replicas", "status")},
	{Type: kube.DaemonSet.Type, Selector: core.LabelCluster, Keep: owned("status")},
	{Type: kube.Claim.Type, Selector: core.LabelCluster, Keep: owned("spec.resources", "status")},
	{Type: kube.Service.Type, Selector: core.LabelCluster, Keep: owned("spec", "status")},
	{Type: kube.DisruptionBudget.Type, Selector: core.LabelCluster, MetadataOnly: true, Keep: owned()},
	{Type: kube.ConfigMap.Type, Selector: core.LabelCluster, MetadataOnly: true, Keep: owned()},
}
