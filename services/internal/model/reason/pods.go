package reason

import "github.com/pitcrew/pitcrew/services/api/garage/core"

var pods = &Section{Title: "Extra containers, claims and tokens"}

// The reasons of the section "Extra containers, claims and tokens".
var (
	Valid        = pods.add("Valid", "The extra containers and volumes are valid.", "")
	ReservedName = pods.add(core.ReasonReservedName,
		"An extra container or volume has the name of one of ours.", "Rename it.")
	InvalidContainer = pods.add(core.ReasonInvalidContainer,
		"An extra container or volume breaks a rule.", "See the message.")
	UnknownVolume = pods.add(core.ReasonUnknownVolume,
		"An extra container mounts a volume that the Pod lacks.", "Add it to `extraVolumes`.")
	OperatorVolumeMount = pods.add(core.ReasonOperatorVolumeMount,
		"An extra container mounts one of Garage's volumes.", "Use one of `extraVolumes`.")
	ManagedClaimReuse = pods.add(core.ReasonManagedClaimReuse,
		"An extra volume names the claim of a node.", "Use a claim of your own.")
	DecodeError = pods.add(core.ReasonDecodeError,
		"An extra container or volume has a misspelt field, or a value of the wrong type.", "Correct it.")
	ContainerFailing = pods.add("ContainerFailing",
		"A container other than Garage keeps failing, so the Pod does not start or is not Ready.", "See its log.")

	WaitingForBind   = pods.add("WaitingForBind", "A claim gets its class once it is bound.", "")
	ModifyInProgress = pods.add("ModifyInProgress",
		"The driver has not given a claim its class yet.", "If it lasts, check the class and the driver.")
	Infeasible  = pods.add("Infeasible", "The driver cannot give a claim that class.", "Choose another.")
	Unsupported = pods.add("Unsupported",
		"The API server does not keep a claim's class.", "Use Kubernetes 1.34, or turn its feature gate on.")
	PVCExpansionRejected = pods.add("PVCExpansionRejected",
		"The API server will not let a claim grow.", "Allow expansion on its storage class, or cycle the node.")

	ManagedPodsNotReady          = pods.add("ManagedPodsNotReady", "No Pod is there to try the admin token on.", "")
	WaitingForOperatorAdminToken = pods.add("WaitingForOperatorAdminToken",
		"A Pod still accepts the former admin token.", "If it lasts, see `StorageRolloutReady`.")
	WaitingForOperatorMetricsToken = pods.add("WaitingForOperatorMetricsToken",
		"A Pod still accepts the former metrics token.", "If it lasts, see `StorageRolloutReady`.")
)
