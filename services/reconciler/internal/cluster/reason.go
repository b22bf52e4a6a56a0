package cluster

// Reasons of Ready on a cluster or a node, besides those of package plan and those repeated from the adapter.
const (
	ReasonClusterReady             = "ClusterReady"
	ReasonNodeReady                = "NodeReady"
	ReasonNoKubelet                = "NoKubelet"
	ReasonNoNodes                  = "NoNodes"
	ReasonSuspended                = "Suspended"
	ReasonLegacyStatefulSet        = "LegacyStatefulSet"
	ReasonTakeoverBlocked          = "TakeoverBlocked"
	ReasonClusterNotFound          = "ClusterNotFound"
	ReasonSecretNotFound           = "SecretNotFound"
	ReasonSecretInvalid            = "SecretInvalid"
	ReasonRPCSecretLost            = "RPCSecretLost"
	ReasonRPCSecretChanged         = "RPCSecretChanged"
	ReasonReplicationFactorChanged = "ReplicationFactorChanged"
	ReasonNameTaken                = "NameTaken"
	ReasonClaimNotExpandable       = "ClaimNotExpandable"
	ReasonAwaitingAdapter          = "AwaitingAdapter"
	ReasonUnavailable              = "Unavailable"
	ReasonAddressPending           = "AddressPending"
	ReasonDraining                 = "Draining"
	ReasonScaling                  = "Scaling"
	ReasonDeleting                 = "Deleting"
	ReasonDeletionPolicyRequired   = "DeletionPolicyRequired"
	ReasonPoolSelectsNothing       = "PoolSelectsNothing"
	ReasonCycleRefused             = "CycleRefused"
)

// Reasons of the other conditions.
const (
	ReasonConverged       = "Converged"
	ReasonIdle            = "Idle"
	ReasonNotBlocked      = "NotBlocked"
	ReasonAddressAssigned = "AddressAssigned"
	ReasonMonitorCreated  = "MonitorCreated"
	ReasonNoMonitorCRD    = "NoMonitorCRD"
	ReasonClaimsRetained  = "ClaimsRetained"
	ReasonRolesLeftBehind = "RolesLeftBehind"
)

// ConditionMonitoringReady is present while spec.monitoring is enabled.
const ConditionMonitoringReady = "MonitoringReady"
