package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// GarageCluster is the deprecated form of v1beta2.GarageCluster, with one tier.
//
// +kubebuilder:deprecatedversion:warning="garage.rajsingh.info/v1beta1 GarageCluster is deprecated; use v1beta2 (`pitcrew convert` rewrites manifests)"
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.scaleReplicas,selectorpath=.status.scaleSelector
// +kubebuilder:printcolumn:name=Replicas,type=integer,JSONPath=".spec.replicas"
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=".status.readyReplicas"
// +kubebuilder:printcolumn:name=Zone,type=string,JSONPath=".spec.zone"
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:shortName=gc,categories=garage
// +kubebuilder:subresource:status
// +kubebuilder:object:root=true
type GarageCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec GarageClusterSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1,replicas:0,readyReplicas:0,storageReplicas:0,storageReadyReplicas:0,gatewayReplicas:0,gatewayReadyReplicas:0,scaleReplicas:0,selector:""}
	Status v1beta2.GarageClusterStatus `json:"status,omitzero"`
}

// GetConditions returns the conditions in the status.
func (c *GarageCluster) GetConditions() []metav1.Condition { return c.Status.Conditions }

// GarageClusterList is a list of GarageCluster objects.
// +kubebuilder:object:root=true
type GarageClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	// +required
	Items []GarageCluster `json:"items"`
}

// GarageClusterSpec describes storage nodes or, with gateway set, edge gateways.
// The fields from connectTo on are those of v1beta2.
// +kubebuilder:validation:XValidation:rule="!has(self.gateway) || !self.gateway || has(self.connectTo)",message="gateways hold no data; set connectTo to name the cluster that does"
// +kubebuilder:validation:XValidation:rule="(has(self.gateway) && self.gateway) || !has(self.connectTo) || self.replicas == 0",message="connectTo is for gateways here; set gateway to true, or use v1beta2 for a cluster that runs nothing"
type GarageClusterSpec struct {
	core.PodSettings `json:",inline"`

	// The nodes are gateways for the cluster in connectTo.
	Gateway bool `json:"gateway,omitempty"`
	// +required
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	Replicas int32           `json:"replicas"`
	Storage  *ClusterStorage `json:"storage,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=50
	CapacityReservePercent int                       `json:"capacityReservePercent,omitempty"`
	NodeSelector           map[string]string         `json:"nodeSelector,omitempty"`
	PodDisruptionBudget    *v1beta2.DisruptionBudget `json:"podDisruptionBudget,omitempty"`

	ConnectTo       *v1beta2.ConnectTo `json:"connectTo,omitempty"`
	Image           string             `json:"image,omitempty"`
	ImageRepository string             `json:"imageRepository,omitempty"`
	// +kubebuilder:default=IfNotPresent
	ImagePullPolicy    corev1.PullPolicy             `json:"imagePullPolicy,omitempty"`
	ImagePullSecrets   []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	ServiceAccountName string                        `json:"serviceAccountName,omitempty"`
	Zone               string                        `json:"zone,omitempty"`
	ZoneFrom           *core.ZoneSource              `json:"zoneFrom,omitempty"`
	DefaultNodeTags    []string                      `json:"defaultNodeTags,omitempty"`
	// +kubebuilder:default=Auto
	// +kubebuilder:validation:Enum=Auto;Manual
	LayoutPolicy     v1beta2.LayoutPolicy      `json:"layoutPolicy,omitempty"`
	LayoutManagement *v1beta2.LayoutManagement `json:"layoutManagement,omitempty"`
	Replication      *v1beta2.Replication      `json:"replication,omitempty"`
	RemoteClusters   []v1beta2.RemoteCluster   `json:"remoteClusters,omitempty"`
	DeletionPolicy   v1beta2.DeletionPolicy    `json:"deletionPolicy,omitempty"`
	Maintenance      *core.Maintenance         `json:"maintenance,omitempty"`
	Network          *v1beta2.Network          `json:"network,omitempty"`
	PublicEndpoint   *core.PublicEndpoint      `json:"publicEndpoint,omitempty"`
	S3API            *v1beta2.S3API            `json:"s3Api,omitempty"`
	K2VAPI           *v1beta2.K2VAPI           `json:"k2vApi,omitempty"`
	WebAPI           *v1beta2.WebAPI           `json:"webApi,omitempty"`
	Admin            *v1beta2.Admin            `json:"admin,omitempty"`
	Discovery        *v1beta2.Discovery        `json:"discovery,omitempty"`
	Database         *v1beta2.Database         `json:"database,omitempty"`
	Blocks           *v1beta2.Blocks           `json:"blocks,omitempty"`
	Workers          *v1beta2.Workers          `json:"workers,omitempty"`
	Security         *v1beta2.Security         `json:"security,omitempty"`
	Logging          *v1beta2.Logging          `json:"logging,omitempty"`
	Monitoring       *v1beta2.Monitoring       `json:"monitoring,omitempty"`
}

// ClusterStorage is the volumes of a cluster's nodes. Gateways take only metadata and pvcRetentionPolicy.
type ClusterStorage struct {
	v1beta2.StorageSettings `json:",inline"`
	core.Environment        `json:",inline"`

	LayoutPolicy v1beta2.LayoutPolicy `json:"layoutPolicy,omitempty"`
}
