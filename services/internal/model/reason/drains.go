package reason

import (
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

var drains = &Section{
	Title: "Drains and rollouts",
	Note:  "[Operations](cluster-operations.md) describes the states of a drain.",
}

// The reasons of the section "Drains and rollouts".
var (
	Idle                 = drains.add("Idle", "No drain is under way.", "")
	NotBlocked           = drains.add("NotBlocked", "No scale-down is blocked.", "")
	Completed            = drains.add(core.ReasonCompleted, "The other sites hold all of this site's data.", "")
	PreparedForDeletion  = drains.add("PreparedForDeletion", "The other nodes hold all of this node's data.", "")
	PreparedNotInLayout  = drains.add("PreparedNotInLayout", "The node holds no data.", "")
	RollingOut           = drains.add("RollingOut", "Pods are being replaced, one at a time.", "")
	Scaling              = drains.add("Scaling", "A node is being added or removed.", "")
	Draining             = drains.add("Draining", "A node is handing over its data.", "")
	DrainQueued          = drains.add("DrainQueued", "The drain waits for its turn.", "")
	RemovingRole         = drains.add("RemovingRole", "The drained node's role is being removed.", "")
	LayoutSyncing        = drains.add("LayoutSyncing", "The nodes are syncing the layout without the drained node.", "")
	FindingBlocks        = drains.add("FindingBlocks", "The nodes are finding out which blocks they must fetch.", "")
	CopyingBlocks        = drains.add("CopyingBlocks", "The nodes are fetching blocks.", "")
	AwaitingEmptying     = drains.add("AwaitingEmptying", "The drained node has not yet dropped its blocks.", "")
	RolloutWouldLoseData = drains.add("RolloutWouldLoseData",
		"An outdated storage Pod has an EmptyDir.", "Cycle the node, or revert the change.")
	BelowReplicationFactor = drains.add("BelowReplicationFactor",
		"Too few storage nodes would remain.", "Add one first.")
	NotConsistent = drains.add("NotConsistent",
		"The consistency mode is weaker than `consistent`, in the spec or still in a Pod.",
		"Set `consistent`, and let it roll out.")
	UnverifiedPeers = drains.add("UnverifiedPeers",
		"The consistency mode of remote or external nodes cannot be checked.",
		"Check it, and set `layoutManagement.drain.unverifiedPeersPolicy: AssumeConsistent`.")
	StorageNodeDown = drains.add("StorageNodeDown",
		"A storage node is down, so the drain cannot start.", "Bring it back, or acknowledge it as lost.")
	DrainNodeDown = drains.add("DrainNodeDown",
		"A node went down during a drain.", "Bring it back, or acknowledge it as lost.")
	BlockErrors = drains.add("BlockErrors",
		"A node cannot fetch some blocks.",
		"Bring back the node that has them. Or annotate `purge-blocks`, which deletes every object that needs them.")
	Provisioning = drains.add(v1beta1.CycleProvisioning,
		"A cycled node's replacement is being made, or the Secret with a Pod's admin token is.", "")
	Syncing      = drains.add(v1beta1.CycleSyncing, "A cycled node's replacement is joining the layout.", "")
	CycleRefused = drains.add("CycleRefused",
		"The node cannot be cycled.", "Add a node yourself, and drain this one.")
	ClaimsRetained = drains.add("ClaimsRetained",
		"An Event: claims were kept against the policy.",
		"Delete them only if you can do without their data, of which they may hold the last copy.")
	OperationFailed = drains.add("OperationFailed",
		"An operation annotation failed (an Event), or an operation at Google did.",
		"See `status.lastOperation.error`, or the message.")
)
