package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// UpgradeConditionName is the name of the one UpgradeCondition.
const UpgradeConditionName = "pitcrew"

// ConditionUpgradeable is the only type of condition that decides an upgrade.
const ConditionUpgradeable = "Upgradeable"

// UpgradeCondition says whether Pitcrew may be upgraded, as an OperatorCondition does under OLM.
//
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'pitcrew'",message="only the UpgradeCondition named pitcrew is read; edit that one"
// +kubebuilder:printcolumn:name=Upgradeable,type=string,JSONPath=".status.conditions[?(@.type=='Upgradeable')].status"
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=".status.conditions[?(@.type=='Upgradeable')].reason"
// +kubebuilder:printcolumn:name=Override,type=string,JSONPath=".spec.overrides[?(@.type=='Upgradeable')].status"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:object:root=true
type UpgradeCondition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   UpgradeConditionSpec   `json:"spec,omitzero"`
	Status UpgradeConditionStatus `json:"status,omitzero"`
}

// GetConditions returns the conditions in the status.
func (u *UpgradeCondition) GetConditions() []metav1.Condition { return u.Status.Conditions }

// UpgradeConditionList is a list of UpgradeCondition objects.
// +kubebuilder:object:root=true
type UpgradeConditionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	// +required
	Items []UpgradeCondition `json:"items"`
}

// UpgradeConditionSpec is what Pitcrew reports, and what an administrator says instead.
type UpgradeConditionSpec struct {
	// Written by Pitcrew.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Written by an administrator. An override wins over the condition of its type.
	// +listType=map
	// +listMapKey=type
	Overrides []Override `json:"overrides,omitempty"`
	// Written by Pitcrew under OLM. The object that it names then decides instead of this one.
	OperatorCondition *OperatorConditionReference `json:"operatorCondition,omitempty"`
}

// OperatorConditionReference names one of OLM's OperatorConditions.
type OperatorConditionReference struct {
	// The OperatorCondition's namespace.
	// +required
	Namespace string `json:"namespace"`
	// The OperatorCondition's name.
	// +required
	Name string `json:"name"`
}

// Override is a condition whose time may be left out.
type Override struct {
	// +required
	// +kubebuilder:validation:MaxLength=316
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`
	Type string `json:"type"`
	// +required
	// +kubebuilder:validation:Enum="True";"False";"Unknown"
	Status metav1.ConditionStatus `json:"status"`
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`
	Reason string `json:"reason"`
	// +required
	// +kubebuilder:validation:MaxLength=32768
	Message            string       `json:"message"`
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	// +kubebuilder:validation:Minimum=0
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// UpgradeConditionStatus is what has been observed.
type UpgradeConditionStatus struct {
	// A copy of spec.conditions, each with the generation at which it was made.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
