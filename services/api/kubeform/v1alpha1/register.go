// Package v1alpha1 holds ComputeReservation, with Kubeform's field names.
//
// +groupName=google.kubeform.com
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API version of this package.
var GroupVersion = schema.GroupVersion{Group: "google.kubeform.com", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &ComputeReservation{}, &ComputeReservationList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
