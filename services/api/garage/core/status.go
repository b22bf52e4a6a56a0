package core

// Phase is a one-word summary of an object's state. Conditions give the detail.
type Phase string

// The phases that are written. The schemas allow a few more.
const (
	PhasePending  Phase = "Pending"
	PhaseRunning  Phase = "Running"
	PhaseReady    Phase = "Ready"
	PhaseDegraded Phase = "Degraded"
	PhaseExpired  Phase = "Expired"
	PhaseDeleting Phase = "Deleting"
	PhaseFailed   Phase = "Failed"
)

// Condition types of every kind.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

// Condition types of a GarageCluster that are good when True.
const (
	ConditionManagementHandleReady = "ManagementHandleReady"
	ConditionPublicEndpointReady   = "PublicEndpointReady"
	ConditionGatewayConnected      = "GatewayConnected"
	ConditionFederationConfigured  = "FederationConfigured"
	ConditionRemoteClustersHealthy = "RemoteClustersHealthy"
	ConditionStorageTopologyReady  = "StorageTopologyReady"
	ConditionStorageRolloutReady   = "StorageRolloutReady"
	ConditionNodeLocalPoolsReady   = "NodeLocalPoolsReady"
	ConditionStorageDrainReady     = "StorageDrainReady"
	ConditionFullyReplicated       = "FullyReplicated"
)

// Condition types of a GarageCluster that are bad when True.
const (
	ConditionQuorumAtRisk            = "QuorumAtRisk"
	ConditionCopiesShareMachine      = "CopiesShareMachine"
	ConditionPeerUnreachable         = "PeerUnreachable"
	ConditionGatewayLayoutDegraded   = "GatewayLayoutDegraded"
	ConditionGatewayTombstones       = "GatewayTombstones"
	ConditionStorageScaleDownBlocked = "StorageScaleDownBlocked"
)

// Reasons of a GarageCluster's conditions on which admission depends.
const (
	// ReasonCompleted, of StorageDrainReady, lets a cluster that was drained be deleted.
	ReasonCompleted = "Completed"
	// ReasonPoolConflict, of NodeLocalPoolsReady, lets a path be taken out of a pool.
	ReasonPoolConflict = "PoolConflict"
)

// Condition types of buckets, nodes and grants.
const (
	ConditionLifecycleConfigured = "LifecycleConfigured"
	ConditionCORSConfigured      = "CORSConfigured"
	ConditionQuotaNearlyFull     = "QuotaNearlyFull"
	ConditionBucketLost          = "BucketLost"
	ConditionSecretComplete      = "SecretComplete"
	// ConditionPermissionsConfigured is True on a key whose own declarations all give their rights.
	ConditionPermissionsConfigured = "PermissionsConfigured"
	// ConditionJoined is True on a node whose Pod, status.observedPodUid, has the node's id, is connected and has its role.
	ConditionJoined        = "Joined"
	ConditionDrainPrepared = "DrainPrepared"
	ConditionCycling       = "Cycling"
	ConditionSuspended     = "Suspended"
	ConditionInUse         = "InUse"
)
