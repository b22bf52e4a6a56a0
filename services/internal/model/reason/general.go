package reason

import "github.com/pitcrew/pitcrew/services/internal/runtime/fault"

var general = &Section{Title: "Any kind"}

// The reasons of the section "Any kind".
var (
	NotObserved = general.add("NotObserved",
		"No service has handled the current spec yet.",
		"If this lasts, check that the watcher, the reconciler and the adapter are running and ready.")
	InvalidSpec = general.add(fault.ReasonInvalidSpec,
		"Pitcrew refuses a value in the spec.", "Correct the field that is named.")
	ReconcileFailed = general.add(fault.ReasonReconcileFailed,
		"A call failed, and is being tried again.", "If this lasts, see the logs of the reconciler and the adapter.")
	ClusterNotFound = general.add("ClusterNotFound",
		"The GarageCluster that is named does not exist.", "Create it, or correct the reference.")
	SecretNotFound = general.add("SecretNotFound",
		"A Secret that is needed does not exist.", "Create it, or correct the reference.")
	SecretKeyMissing = general.add("SecretKeyMissing",
		"A Secret has nothing under the key that is named.", "Add the entry, or name the right key.")
	SecretInvalid = general.add("SecretInvalid",
		"An RPC secret is not 64 hex digits, a token holds a dot, or a Google key cannot be used.",
		"Correct the Secret.")
	Undecodable = general.add("Undecodable",
		"The gateway cannot read the stored object, which does not fit its schema.",
		"Correct the field that is named.")
	TooLarge = general.add("TooLarge",
		"Not even the object's summary fits in a NATS message, or in its namespace's share of the feed.",
		"Read the object with kubectl.")
)
