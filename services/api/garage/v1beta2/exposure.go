package v1beta2

import "github.com/pitcrew/pitcrew/services/api/garage/core"

// S3Exposure publishes the S3 API, and no other port, through an Ingress or an HTTPRoute.
// +kubebuilder:validation:XValidation:rule="has(self.ingress) != has(self.gateway)",message="a route is of one kind; set either ingress or gateway"
type S3Exposure struct {
	core.Route `json:",inline"`

	// The names at which clients reach S3. A name such as *.s3.example.com serves virtual-hosted buckets.
	// +required
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	Hostnames []string `json:"hostnames"`
}

// WebUI publishes the web interface of Garage 2.6 and later. The whole Admin API is published with it.
// +kubebuilder:validation:XValidation:rule="has(self.ingress) != has(self.gateway)",message="a route is of one kind; set either ingress or gateway"
type WebUI struct {
	core.Route `json:",inline"`

	// The name at which browsers reach it.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$`
	Hostname string `json:"hostname"`
	// The scheme of the address in the status. Defaults to https if the Ingress has a certificate.
	// +kubebuilder:validation:Enum=http;https
	Scheme string `json:"scheme,omitempty"`
}

// WebUIEndpoints are the addresses of Garage's web interface.
type WebUIEndpoints struct {
	// Its URL inside the Kubernetes cluster.
	InCluster string `json:"inCluster,omitempty"`
	// Its URL from outside, while the condition WebUIExposed is True.
	External string `json:"external,omitempty"`
}
