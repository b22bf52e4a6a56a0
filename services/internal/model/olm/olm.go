// Package olm holds the Go type of OLM's OperatorCondition. OLM installs the CRD; we never do.
//
// +kubebuilder:object:generate=true
package olm

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OperatorCondition is v2 of the kind, and also v1, which lacks spec.conditions.
// +kubebuilder:object:root=true
type OperatorCondition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   Spec   `json:"spec,omitzero"`
	Status Status `json:"status,omitzero"`
}

// Spec has three writers: OLM, an administrator and the operator, in the order of its fields.
type Spec struct {
	ServiceAccounts []string           `json:"serviceAccounts,omitempty"`
	Deployments     []string           `json:"deployments,omitempty"`
	Overrides       []metav1.Condition `json:"overrides,omitempty"`
	Conditions      []metav1.Condition `json:"conditions,omitempty"`
}

// Status is OLM's copy of spec.conditions. Under v1 the operator wrote it.
type Status struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
