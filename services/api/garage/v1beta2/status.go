package v1beta2

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// GarageClusterStatus is the observed state of a cluster, in every version.
type GarageClusterStatus struct {
	// The generation that this status describes; -1 until the object is first handled.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +kubebuilder:validation:Enum=Pending;Creating;Running;Ready;Degraded;Updating;Deleting;Failed;Unknown
	Phase core.Phase `json:"phase,omitempty"`

	// The wanted number of nodes over all tiers.
	// +required
	Replicas             int32 `json:"replicas"`
	ReadyReplicas        int32 `json:"readyReplicas"`
	StorageReplicas      int32 `json:"storageReplicas"`
	StorageReadyReplicas int32 `json:"storageReadyReplicas"`
	GatewayReplicas      int32 `json:"gatewayReplicas"`
	GatewayReadyReplicas int32 `json:"gatewayReadyReplicas"`
	// Selects all of the cluster's Pods.
	// +required
	Selector string `json:"selector"`
	// The number of Pods that scaleSelector matches.
	ScaleReplicas int32 `json:"scaleReplicas"`
	// Selects the Pods that the scale subresource counts.
	ScaleSelector string `json:"scaleSelector,omitempty"`

	// Identifies the Garage behind this object. Clusters with one value share buckets and keys.
	GarageID  string `json:"garageId,omitempty"`
	ClusterID string `json:"clusterId,omitempty"`
	// The region that Garage expects in signatures.
	S3Region         string                `json:"s3Region,omitempty"`
	Endpoints        *Endpoints            `json:"endpoints,omitempty"`
	BuildInfo        *BuildInfo            `json:"buildInfo,omitempty"`
	Health           *Health               `json:"health,omitempty"`
	StorageStats     *StorageStats         `json:"storageStats,omitempty"`
	Nodes            []NodeStatus          `json:"nodes,omitempty"`
	TotalNodes       int                   `json:"totalNodes,omitempty"`
	DrainingNodes    int                   `json:"drainingNodes,omitempty"`
	UnreachablePeers []string              `json:"unreachablePeers,omitempty"`
	RemoteClusters   []RemoteClusterStatus `json:"remoteClusters,omitempty"`

	LayoutVersion int64          `json:"layoutVersion,omitempty"`
	LayoutHistory *LayoutHistory `json:"layoutHistory,omitempty"`
	// What is wrong with the layout, if anything.
	LayoutDiagnosis     string         `json:"layoutDiagnosis,omitempty"`
	LayoutPreview       *LayoutPreview `json:"layoutPreview,omitempty"`
	StagedLayoutVersion *int64         `json:"stagedLayoutVersion,omitempty"`
	StagedRoles         int32          `json:"stagedRoles,omitempty"`
	// Digests of the layout changes that Pitcrew has staged and not yet applied. Any other staged change is someone else's.
	OwnStagedChanges []string `json:"ownStagedChanges,omitempty"`
	// The replication factor that the layout was made with.
	ReplicationFactor int `json:"replicationFactor,omitempty"`
	// The RPC address at which other sites reach each node, by the name of its GarageNode or edge Pod.
	PublicAddresses         map[string]string `json:"publicAddresses,omitempty"`
	GatewayNodesNotInLayout []string          `json:"gatewayNodesNotInLayout,omitempty"`
	// Stale gateway roles that layoutManagement.autoApply would remove.
	PendingGatewayTombstones []string `json:"pendingGatewayTombstones,omitempty"`

	LastOperation   *LastOperation   `json:"lastOperation,omitempty"`
	StorageDrain    *StorageDrain    `json:"storageDrain,omitempty"`
	StorageRollout  *StorageRollout  `json:"storageRollout,omitempty"`
	FactorMigration *FactorMigration `json:"factorMigration,omitempty"`
	// +listType=map
	// +listMapKey=pvcName
	AutoModePVCHandoffs []PVCHandoff `json:"autoModePvcHandoffs,omitempty"`

	ActiveRepairs     []Repair           `json:"activeRepairs,omitempty"`
	ScrubStatus       *ScrubStatus       `json:"scrubStatus,omitempty"`
	LifecycleStatus   *LifecycleStatus   `json:"lifecycleStatus,omitempty"`
	Workers           *WorkersStatus     `json:"workers,omitempty"`
	WorkerCount       int32              `json:"workerCount,omitempty"`
	WorkersFailed     int32              `json:"workersFailed,omitempty"`
	BlockErrors       int32              `json:"blockErrors,omitempty"`
	BlockErrorDetails *BlockErrorDetails `json:"blockErrorDetails,omitempty"`
	ResyncQueueLength int64              `json:"resyncQueueLength,omitempty"`
}

// Endpoints are the addresses of a cluster's listeners.
type Endpoints struct {
	S3      string `json:"s3,omitempty"`
	Admin   string `json:"admin,omitempty"`
	RPC     string `json:"rpc,omitempty"`
	Web     string `json:"web,omitempty"`
	K2V     string `json:"k2v,omitempty"`
	Metrics string `json:"metrics,omitempty"`
}

// BuildInfo describes the Garage binary.
type BuildInfo struct {
	Version     string   `json:"version,omitempty"`
	RustVersion string   `json:"rustVersion,omitempty"`
	Features    []string `json:"features,omitempty"`
}

// Health is Garage's own view of its health.
type Health struct {
	// One of healthy, degraded and unavailable.
	Status string `json:"status,omitempty"`
	// All storage nodes are connected.
	Healthy bool `json:"healthy"`
	// Every partition has a quorum.
	Available        bool `json:"available"`
	KnownNodes       int  `json:"knownNodes"`
	ConnectedNodes   int  `json:"connectedNodes"`
	StorageNodes     int  `json:"storageNodes"`
	StorageNodesOK   int  `json:"storageNodesOk"`
	Partitions       int  `json:"partitions"`
	PartitionsQuorum int  `json:"partitionsQuorum"`
	PartitionsAllOK  int  `json:"partitionsAllOk"`
}

// StorageStats sums the data disks of all nodes.
type StorageStats struct {
	TotalCapacity     *resource.Quantity `json:"totalCapacity,omitempty"`
	UsedCapacity      *resource.Quantity `json:"usedCapacity,omitempty"`
	AvailableCapacity *resource.Quantity `json:"availableCapacity,omitempty"`
	TotalPartitions   int32              `json:"totalPartitions,omitempty"`
	HealthyPartitions int32              `json:"healthyPartitions,omitempty"`
}

// NodeStatus describes one node that Garage knows.
type NodeStatus struct {
	NodeID                string             `json:"nodeId,omitempty"`
	PodName               string             `json:"podName,omitempty"`
	Tier                  string             `json:"tier,omitempty"`
	Zone                  string             `json:"zone,omitempty"`
	Capacity              *resource.Quantity `json:"capacity,omitempty"`
	Gateway               bool               `json:"gateway,omitempty"`
	Connected             bool               `json:"connected"`
	Version               string             `json:"version,omitempty"`
	DataDiskAvailable     *resource.Quantity `json:"dataDiskAvailable,omitempty"`
	DataDiskTotal         *resource.Quantity `json:"dataDiskTotal,omitempty"`
	MetadataDiskAvailable *resource.Quantity `json:"metadataDiskAvailable,omitempty"`
	MetadataDiskTotal     *resource.Quantity `json:"metadataDiskTotal,omitempty"`
}

// RemoteClusterStatus describes another site.
type RemoteClusterStatus struct {
	Name         string       `json:"name,omitempty"`
	Zone         string       `json:"zone,omitempty"`
	Connected    bool         `json:"connected"`
	Nodes        int          `json:"nodes,omitempty"`
	HealthyNodes int          `json:"healthyNodes,omitempty"`
	LastSeen     *metav1.Time `json:"lastSeen,omitempty"`
}

// LayoutHistory lists the layout versions that Garage still knows.
type LayoutHistory struct {
	CurrentVersion int64 `json:"currentVersion,omitempty"`
	MinAck         int64 `json:"minAck,omitempty"`
	// +kubebuilder:validation:MaxItems=64
	Versions []LayoutVersion `json:"versions,omitempty"`
}

// LayoutVersion is one version of the layout.
type LayoutVersion struct {
	Version      int64  `json:"version,omitempty"`
	Status       string `json:"status,omitempty"`
	StorageNodes int    `json:"storageNodes,omitempty"`
	GatewayNodes int    `json:"gatewayNodes,omitempty"`
}

// LayoutPreview describes the staged layout changes.
type LayoutPreview struct {
	NodesAdded           []string `json:"nodesAdded,omitempty"`
	NodesModified        []string `json:"nodesModified,omitempty"`
	NodesRemoved         []string `json:"nodesRemoved,omitempty"`
	ZonesAffected        []string `json:"zonesAffected,omitempty"`
	PartitionTransfers   int32    `json:"partitionTransfers,omitempty"`
	DataTransferEstimate string   `json:"dataTransferEstimate,omitempty"`
}
