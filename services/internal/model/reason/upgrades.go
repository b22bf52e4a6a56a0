package reason

import pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"

var upgrades = &Section{Title: "Upgrades"}

// The reasons of the section "Upgrades".
var (
	NothingInProgress = upgrades.add("NothingInProgress", "Nothing stands in the way of an upgrade.", "")
	Upgradeable       = upgrades.add("Upgradeable", "In a summary: the object does not hold an upgrade back.", "")
	DrainInProgress   = upgrades.add("DrainInProgress",
		"Data is being moved off a node.", "Wait.")
	RolloutInProgress = upgrades.add("RolloutInProgress",
		"A cluster's Pods are being replaced.", "Wait, or revert the change that is stuck.")
	MigrationInProgress = upgrades.add("MigrationInProgress",
		"Objects may still be stored in an old version.", "See `status.migration` of the StorageReport.")
	ReplicasDisagree = upgrades.add("ReplicasDisagree",
		"Pitcrew's replicas write different versions.", "Let the last upgrade or rollback finish.")
	APIServersDisagree = upgrades.add("APIServersDisagree",
		"API servers store a resource differently.",
		"Finish upgrading Kubernetes. A stopped server counts until its Lease in `kube-system` is gone, which "+
			"takes up to two hours.")
	BucketScopeUnstated = upgrades.add("BucketScopeUnstated",
		"A declaration works today, and the default bucket scope does not allow it.",
		"Annotate the cluster's grant with `pitcrew.dev/bucket-scope`: `Cluster` or `Referenced`.")
	HeldByOverride = upgrades.add("HeldByOverride",
		"An override is False or Unknown.", "Remove it.")
	ConditionOutdated = upgrades.add("ConditionOutdated",
		"The status is about an older generation.", "Check that the converter, or OLM, runs; or override.")
	ReportedNotUpgradeable = upgrades.add("ReportedNotUpgradeable",
		"The status is False, though no operation is seen.", "Check that the converter, or OLM, runs; or override.")
	ConditionUnreadable = upgrades.add("ConditionUnreadable",
		"The object that holds the condition could not be read.",
		"Grant `get` on it. For the gateway, grant the watcher `list` and `watch`.")
	CommonEncodingVersionSet = upgrades.add(pitcrewapi.ReasonCommonEncodingVersionSet,
		"All entries of a report agree.", "")
	CommonEncodingVersionUnset = upgrades.add(pitcrewapi.ReasonCommonEncodingVersionUnset,
		"The entries of a report disagree, or there are none.", "Let the upgrade of Pitcrew or Kubernetes finish.")
)
