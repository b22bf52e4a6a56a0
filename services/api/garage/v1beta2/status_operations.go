package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LastOperation is the outcome of the last operation asked for by annotation.
type LastOperation struct {
	Type        string       `json:"type,omitempty"`
	TriggeredAt *metav1.Time `json:"triggeredAt,omitempty"`
	Succeeded   bool         `json:"succeeded"`
	Error       string       `json:"error,omitempty"`
}

// StorageDrain records an unfinished removal of storage roles.
type StorageDrain struct {
	// +required
	Actor DrainActor `json:"actor"`
	// +required
	TransactionID string `json:"transactionId"`
	// +required
	TargetHash string `json:"targetHash"`
	// +required
	StartedAt metav1.Time `json:"startedAt"`
	// +required
	LayoutVersion int64 `json:"layoutVersion"`
	// +required
	RoleRemovalNodeIDs []string `json:"roleRemovalNodeIds"`
	// +required
	RemovedStorageNodeIDs    []string          `json:"removedStorageNodeIds"`
	UnavailableSourceNodeIDs []string          `json:"unavailableSourceNodeIds,omitempty"`
	VerificationNodeIDs      []string          `json:"verificationNodeIds,omitempty"`
	ManagedPodUIDs           map[string]string `json:"managedPodUids,omitempty"`
	RepairBaselines          map[string]int64  `json:"repairBaselines,omitempty"`
	RepairWorkerIDs          map[string]int64  `json:"repairWorkerIds,omitempty"`
	ResyncErrorBaselines     map[string]int64  `json:"resyncErrorBaselines,omitempty"`
	// When each node's resync workers were first seen idle after its repair, by node id.
	IdleSince map[string]metav1.Time `json:"idleSince,omitempty"`
	// The nodes that are known to hold every block that the new layout gives them.
	VerifiedNodeIDs []string `json:"verifiedNodeIds,omitempty"`
	// +required
	QueueLength int64 `json:"queueLength"`
	// +required
	ErrorCount int64 `json:"errorCount"`
	// +required
	RequiresEmptyQueue bool         `json:"requiresEmptyQueue"`
	QuietSince         *metav1.Time `json:"quietSince,omitempty"`
	CompletedAt        *metav1.Time `json:"completedAt,omitempty"`
}

// DrainActor is the object that asked for a drain.
type DrainActor struct {
	// +required
	APIVersion string `json:"apiVersion"`
	// +required
	// +kubebuilder:validation:Enum=GarageCluster;GarageNode
	Kind string `json:"kind"`
	// +required
	Namespace string `json:"namespace"`
	// +required
	Name string `json:"name"`
	// +required
	UID string `json:"uid"`
}

// StorageRollout records an unfinished replacement of one Pod.
type StorageRollout struct {
	GarageNodeName string `json:"garageNodeName,omitempty"`
	// +required
	GarageNodeUID string `json:"garageNodeUid"`
	// +required
	GarageNodeID         string `json:"garageNodeId"`
	GarageNodeGeneration int64  `json:"garageNodeGeneration,omitempty"`
	ClusterGeneration    int64  `json:"clusterGeneration,omitempty"`
	NodeLocalPoolName    string `json:"nodeLocalPoolName,omitempty"`
	KubernetesNodeName   string `json:"kubernetesNodeName,omitempty"`
	KubernetesNodeUID    string `json:"kubernetesNodeUid,omitempty"`
	// +required
	WorkloadUID    string `json:"workloadUid"`
	WorkloadFenced bool   `json:"workloadFenced,omitempty"`
	// +kubebuilder:validation:MaxItems=32
	RetiredWorkloadUIDs               []string `json:"retiredWorkloadUids,omitempty"`
	StatefulSetWorkloadRecreationSafe bool     `json:"statefulSetWorkloadRecreationSafe,omitempty"`
	// +required
	PreviousPodUID string `json:"previousPodUid"`
	// +required
	DesiredConfigHash string `json:"desiredConfigHash"`
	// +required
	DesiredPodSpecHash     string          `json:"desiredPodSpecHash"`
	PersistentVolumeClaims []ClaimIdentity `json:"persistentVolumeClaims,omitempty"`
	RecoveryRequest        string          `json:"recoveryRequest,omitempty"`
	RecoveryPodName        string          `json:"recoveryPodName,omitempty"`
	RecoveryPodUID         string          `json:"recoveryPodUid,omitempty"`
}

// ClaimIdentity names one life of a PersistentVolumeClaim.
type ClaimIdentity struct {
	// +required
	Name string `json:"name"`
	// +required
	UID string `json:"uid"`
}

// FactorMigration is garage-operator's record of a change of replication factor.
type FactorMigration struct {
	// +kubebuilder:validation:Enum=Validating;ScalingDown;Purging;Verifying;RebuildingLayout;Converging;Completed;Failed
	Phase          string       `json:"phase,omitempty"`
	FromFactor     int          `json:"fromFactor,omitempty"`
	ToFactor       int          `json:"toFactor,omitempty"`
	Force          bool         `json:"force,omitempty"`
	PurgeID        string       `json:"purgeId,omitempty"`
	Message        string       `json:"message,omitempty"`
	StartedAt      *metav1.Time `json:"startedAt,omitempty"`
	PhaseStartedAt *metav1.Time `json:"phaseStartedAt,omitempty"`
	CompletedAt    *metav1.Time `json:"completedAt,omitempty"`
}

// PVCHandoff records a retained claim passing from one GarageNode to the next in its slot.
type PVCHandoff struct {
	// +required
	SlotName string `json:"slotName"`
	// +required
	PVCName string `json:"pvcName"`
	// +required
	PVCUID string `json:"pvcUid"`
	// +required
	PreviousGarageNodeUID      string `json:"previousGarageNodeUid"`
	ReplacementGarageNodeUID   string `json:"replacementGarageNodeUid,omitempty"`
	ReplacementReservationHash string `json:"replacementReservationHash,omitempty"`
}

// Repair is a repair in progress.
type Repair struct {
	Type      string       `json:"type,omitempty"`
	NodeID    string       `json:"nodeId,omitempty"`
	Progress  string       `json:"progress,omitempty"`
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
}

// ScrubStatus describes the checking of stored blocks.
type ScrubStatus struct {
	Running          bool              `json:"running,omitempty"`
	Paused           bool              `json:"paused,omitempty"`
	Progress         string            `json:"progress,omitempty"`
	TranquilityLevel int               `json:"tranquilityLevel,omitempty"`
	CorruptedBlocks  int32             `json:"corruptedBlocks,omitempty"`
	LastCompleted    *metav1.Time      `json:"lastCompleted,omitempty"`
	NextRun          *metav1.Time      `json:"nextRun,omitempty"`
	NodeStatuses     []NodeScrubStatus `json:"nodeStatuses,omitempty"`
}

// NodeScrubStatus describes the scrub on one node.
type NodeScrubStatus struct {
	NodeID       string `json:"nodeId,omitempty"`
	Running      bool   `json:"running,omitempty"`
	Progress     int    `json:"progress,omitempty"`
	ItemsChecked int64  `json:"itemsChecked,omitempty"`
	ErrorsFound  int32  `json:"errorsFound,omitempty"`
}

// LifecycleStatus describes the worker that expires objects.
type LifecycleStatus struct {
	LastCompleted *metav1.Time `json:"lastCompleted,omitempty"`
}

// WorkersStatus describes Garage's background workers.
type WorkersStatus struct {
	Total     int32             `json:"total,omitempty"`
	Busy      int32             `json:"busy,omitempty"`
	Idle      int32             `json:"idle,omitempty"`
	Errored   int32             `json:"errored,omitempty"`
	Errors    []WorkerError     `json:"errors,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
}

// WorkerError describes a failing worker.
type WorkerError struct {
	WorkerID          int64  `json:"workerId,omitempty"`
	Name              string `json:"name,omitempty"`
	ConsecutiveErrors int32  `json:"consecutiveErrors,omitempty"`
	LastError         string `json:"lastError,omitempty"`
	LastErrorSecsAgo  int64  `json:"lastErrorSecsAgo,omitempty"`
}

// BlockErrorDetails describes the blocks that fail to resync.
type BlockErrorDetails struct {
	Count       int32        `json:"count,omitempty"`
	LastErrorAt *metav1.Time `json:"lastErrorAt,omitempty"`
	TopErrors   []BlockError `json:"topErrors,omitempty"`
}

// BlockError describes one block that fails to resync.
type BlockError struct {
	BlockHash   string       `json:"blockHash,omitempty"`
	ErrorCount  int32        `json:"errorCount,omitempty"`
	LastError   string       `json:"lastError,omitempty"`
	LastAttempt *metav1.Time `json:"lastAttempt,omitempty"`
	NextRetry   *metav1.Time `json:"nextRetry,omitempty"`
}
