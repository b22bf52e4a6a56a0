// Package catalog lists what the watcher watches, and how much of each kind reaches the bus.
package catalog

import (
	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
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
	{Type: kinds.Cluster.Type, Summarize: summary.From(summary.Cluster)},
	{Type: kinds.Node.Type, Summarize: summary.From(summary.Node)},
	{Type: kinds.Bucket.Type, Summarize: summary.From(summary.Bucket)},
	{Type: kinds.Key.Type, Summarize: summary.From(summary.Key)},
	{Type: kinds.AdminToken.Type, Summarize: summary.From(summary.AdminToken)},
	{Type: kinds.Grant.Type, Summarize: summary.From(summary.Grant)},
	{Type: kinds.StorageVersion.Type, Summarize: summary.From(summary.StorageVersion), Optional: true},
	{Type: kinds.StorageReport.Type, Summarize: summary.From(summary.StorageReport)},
	{Type: kinds.OperatorCondition.Type, Summarize: summary.From(summary.OperatorCondition), Optional: true, OlderVersion: "v1"},
	{Type: kinds.UpgradeCondition.Type, Summarize: summary.From(summary.UpgradeCondition)},
	{Type: kinds.Reservation.Type, Summarize: summary.From(summary.Reservation), Optional: true},

	{Type: kinds.Secret.Type, MetadataOnly: true, Keep: []string{}, EveryVersion: true},
	{Type: kinds.CRD.Type, MetadataOnly: true, Keep: []string{}, EveryVersion: true},
	{Type: kinds.Namespace.Type, MetadataOnly: true, Keep: []string{"metadata.labels"}},
	{Type: kinds.KubernetesNode.Type, MetadataOnly: true, Keep: []string{"metadata.labels", "metadata.annotations"}, Optional: true},

	{Type: kinds.Pod.Type, Selector: core.LabelAppManagedBy + "=" + core.ManagedBy, Keep: owned("spec.nodeName", "spec.schedulingGates",
		"status.phase", "status.podIP", "status.podIPs", "status.conditions", "status.containerStatuses")},
	{Type: kinds.StatefulSet.Type, Selector: core.LabelCluster, Keep: owned("spec.replicas", "status")},
	{Type: kinds.DaemonSet.Type, Selector: core.LabelCluster, Keep: owned("status")},
	{Type: kinds.Claim.Type, Selector: core.LabelCluster, Keep: owned("spec.resources", "status")},
	{Type: kinds.Service.Type, Selector: core.LabelCluster, Keep: owned("spec", "status")},
	{Type: kinds.DisruptionBudget.Type, Selector: core.LabelCluster, MetadataOnly: true, Keep: owned()},
	{Type: kinds.ConfigMap.Type, Selector: core.LabelCluster, MetadataOnly: true, Keep: owned()},
}
