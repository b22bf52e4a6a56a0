package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// ServiceMonitor is the part of prometheus-operator's kind that we write.
type ServiceMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              monitorSpec `json:"spec"`
}

type monitorSpec struct {
	Selector  metav1.LabelSelector `json:"selector"`
	Endpoints []monitorEndpoint    `json:"endpoints"`
}

type monitorEndpoint struct {
	Port              string                  `json:"port"`
	Path              string                  `json:"path"`
	Interval          string                  `json:"interval,omitempty"`
	Authorization     *monitorAuthorization   `json:"authorization,omitempty"`
	MetricRelabelings []v1beta2.RelabelConfig `json:"metricRelabelings,omitempty"`
}

type monitorAuthorization struct {
	Credentials *corev1.SecretKeySelector `json:"credentials"`
}

// DeepCopyObject shares the spec, which is only ever replaced whole.
func (m *ServiceMonitor) DeepCopyObject() runtime.Object {
	return &ServiceMonitor{TypeMeta: m.TypeMeta, ObjectMeta: *m.DeepCopy(), Spec: m.Spec}
}

// MonitorName names the cluster's ServiceMonitor.
func (c Cluster) MonitorName() string { return c.Name + "-garage" }

// Monitor returns the cluster's ServiceMonitor, or nil if it asks for none.
func (c Cluster) Monitor() *ServiceMonitor {
	spec := optional.OrZero(c.Spec.Monitoring)
	if !spec.Enabled {
		return nil
	}
	endpoint := monitorEndpoint{
		Port: "admin", Path: "/metrics", Interval: spec.Interval, MetricRelabelings: spec.MetricRelabelings,
	}
	for _, source := range CredentialSources(c.GarageCluster) {
		if source.Key == topology.VolumeMetricsToken {
			endpoint.Authorization = &monitorAuthorization{Credentials: source.Ref}
		}
	}
	meta := c.Meta(c.MonitorName())
	meta.Labels = merged(spec.AdditionalLabels, meta.Labels)
	return &ServiceMonitor{ObjectMeta: meta, Spec: monitorSpec{
		Selector:  metav1.LabelSelector{MatchLabels: map[string]string{core.LabelCluster: c.Name}},
		Endpoints: []monitorEndpoint{endpoint},
	}}
}
