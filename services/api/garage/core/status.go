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
	ConditionPodExtrasValid        = "PodExtrasValid"
	ConditionDiscoveryCompatible   = "DiscoveryCompatible"

	ConditionOperatorAdminTokenReady      = "OperatorAdminTokenReady" //nolint:gosec // It is a name, and no credential.
	ConditionStorageVolumeAttributesReady = "StorageVolumeAttributesReady"
	ConditionStoragePVCExpansionReady     = "StoragePVCExpansionReady"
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

// Condition types of a GarageCluster that only inform.
const (
	ConditionLayoutWriter         = "LayoutWriter"
	ConditionAwaitingLayoutWriter = "AwaitingLayoutWriter"
	ConditionUpgradeAdvised       = "UpgradeAdvised"

	ConditionStaticCredentialsRotationPending = "StaticCredentialsRotationPending"
)

// Reasons of the condition PodExtrasValid. Validation gives one as the Origin of each fault in a container or volume.
const (
	ReasonReservedName        = "ReservedName"
	ReasonInvalidContainer    = "InvalidContainer"
	ReasonUnknownVolume       = "UnknownVolume"
	ReasonOperatorVolumeMount = "OperatorVolumeMount"
	ReasonManagedClaimReuse   = "ManagedClaimReuse"
	ReasonDecodeError         = "DecodeError"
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
	// ConditionExpiring is present on a key in the last week before it expires.
	ConditionExpiring = "Expiring"
	// ConditionRotationBlocked is present on a key that is due for a new pair, and cannot get it.
	ConditionRotationBlocked = "RotationBlocked"
	// ConditionPermissionsConfigured is True on a key whose own declarations all give their rights.
	ConditionPermissionsConfigured = "PermissionsConfigured"
	// ConditionJoined is True on a node whose Pod, status.observedPodUid, has the node's id, is connected and has its role.
	ConditionJoined        = "Joined"
	ConditionDrainPrepared = "DrainPrepared"
	ConditionCycling       = "Cycling"
	ConditionSuspended     = "Suspended"
	ConditionInUse         = "InUse"

	ConditionVolumeAttributesClassApplied = "VolumeAttributesClassApplied"
	ConditionPVCExpansionFailed           = "PVCExpansionFailed"
)
