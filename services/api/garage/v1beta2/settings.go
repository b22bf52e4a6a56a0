package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// Network configures RPC between nodes, and the cluster's Service.
type Network struct {
	// +kubebuilder:default=3901
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	RPCBindPort int32 `json:"rpcBindPort,omitempty"`
	// A wildcard address with a port, which wins over rpcBindPort.
	RPCBindAddress  string `json:"rpcBindAddress,omitempty"`
	RPCBindOutgoing bool   `json:"rpcBindOutgoing,omitempty"`
	// The host:port that storage nodes advertise.
	RPCPublicAddr string `json:"rpcPublicAddr,omitempty"`
	// Advertise the node's address in this CIDR.
	RPCPublicAddrSubnet string `json:"rpcPublicAddrSubnet,omitempty"`
	// The secret shared by all nodes, as 64 hex digits. Generated if absent.
	RPCSecretRef *corev1.SecretKeySelector `json:"rpcSecretRef,omitempty"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,9}(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$`
	RPCPingTimeout *metav1.Duration `json:"rpcPingTimeout,omitempty"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,9}(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$`
	RPCTimeout *metav1.Duration `json:"rpcTimeout,omitempty"`
	// Nodes to dial at start, each as id@host:port.
	BootstrapPeers []string `json:"bootstrapPeers,omitempty"`
	Service        *Service `json:"service,omitempty"`
}

// Service shapes the Service in front of the cluster's APIs.
type Service struct {
	core.ServiceMeta `json:",inline"`

	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type                     corev1.ServiceType                  `json:"type,omitempty"`
	LoadBalancerIP           string                              `json:"loadBalancerIP,omitempty"`
	LoadBalancerSourceRanges []string                            `json:"loadBalancerSourceRanges,omitempty"`
	ExternalTrafficPolicy    corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`
}

// S3API configures the S3 listener.
type S3API struct {
	// +kubebuilder:default=3900
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	BindPort int32 `json:"bindPort,omitempty"`
	// A wildcard address with a port, which wins over bindPort.
	BindAddress string `json:"bindAddress,omitempty"`
	// The region that clients sign requests for.
	// +required
	// +kubebuilder:default=garage
	Region string `json:"region"`
	// The suffix for virtual-hosted bucket names.
	RootDomain string `json:"rootDomain,omitempty"`
}

// K2VAPI turns on the K2V listener.
type K2VAPI struct {
	// +kubebuilder:default=3904
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	BindPort int32 `json:"bindPort,omitempty"`
	// A wildcard address with a port, which wins over bindPort.
	BindAddress string `json:"bindAddress,omitempty"`
}

// WebAPI configures the listener that serves buckets as websites.
type WebAPI struct {
	// Defaults to true.
	Enabled *bool `json:"enabled,omitempty"`
	// +kubebuilder:default=3902
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	BindPort int32 `json:"bindPort,omitempty"`
	// A wildcard address with a port, which wins over bindPort.
	BindAddress string `json:"bindAddress,omitempty"`
	// The suffix of website names. Defaults to .<cluster>.<namespace>.svc.
	RootDomain       string `json:"rootDomain,omitempty"`
	AddHostToMetrics bool   `json:"addHostToMetrics,omitempty"`
}

// Admin configures the Admin API and metrics listener.
type Admin struct {
	// +kubebuilder:default=3903
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	BindPort int32 `json:"bindPort,omitempty"`
	// A wildcard address with a port, which wins over bindPort.
	BindAddress           string                    `json:"bindAddress,omitempty"`
	AdminTokenSecretRef   *corev1.SecretKeySelector `json:"adminTokenSecretRef,omitempty"`
	MetricsTokenSecretRef *corev1.SecretKeySelector `json:"metricsTokenSecretRef,omitempty"`
	MetricsRequireToken   bool                      `json:"metricsRequireToken,omitempty"`
	// The OpenTelemetry collector for Garage's traces.
	TraceSink string `json:"traceSink,omitempty"`
}

// Database configures the metadata store.
type Database struct {
	// +kubebuilder:default=lmdb
	// +kubebuilder:validation:Enum=lmdb;sqlite;fjall
	Engine              string             `json:"engine,omitempty"`
	LMDBMapSize         *resource.Quantity `json:"lmdbMapSize,omitempty"`
	FjallBlockCacheSize *resource.Quantity `json:"fjallBlockCacheSize,omitempty"`
}

// Blocks configures the block store.
type Blocks struct {
	Size         *resource.Quantity `json:"size,omitempty"`
	RAMBufferMax *resource.Quantity `json:"ramBufferMax,omitempty"`
	// +kubebuilder:validation:Minimum=1
	MaxConcurrentReads *int `json:"maxConcurrentReads,omitempty"`
	// +kubebuilder:validation:Minimum=1
	MaxConcurrentWritesPerRequest *int `json:"maxConcurrentWritesPerRequest,omitempty"`
	// A zstd level from -99 to 22, or "none".
	// +kubebuilder:validation:Pattern=`^(none|0|-?[1-9][0-9]*)$`
	CompressionLevel string `json:"compressionLevel,omitempty"`
	DisableScrub     bool   `json:"disableScrub,omitempty"`
	// Run the lifecycle worker at local midnight.
	UseLocalTZ bool `json:"useLocalTZ,omitempty"`
}

// Workers tunes Garage's background workers on every node.
type Workers struct {
	// +kubebuilder:validation:Minimum=0
	ScrubTranquility *int32 `json:"scrubTranquility,omitempty"`
	// +kubebuilder:validation:Minimum=0
	ResyncTranquility *int32 `json:"resyncTranquility,omitempty"`
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=8
	ResyncWorkerCount *int32 `json:"resyncWorkerCount,omitempty"`
}

// Discovery lets nodes find one another through a registry.
type Discovery struct {
	Kubernetes *KubernetesDiscovery `json:"kubernetes,omitempty"`
	Consul     *ConsulDiscovery     `json:"consul,omitempty"`
}

// KubernetesDiscovery is Garage's own discovery through the Kubernetes API.
type KubernetesDiscovery struct {
	Enabled bool `json:"enabled,omitempty"`
	// Defaults to the cluster's namespace.
	Namespace string `json:"namespace,omitempty"`
	// Defaults to the cluster's name.
	ServiceName string `json:"serviceName,omitempty"`
	SkipCRD     bool   `json:"skipCRD,omitempty"`
}

// ConsulDiscovery is Garage's discovery through Consul.
type ConsulDiscovery struct {
	Enabled bool `json:"enabled,omitempty"`
	// +kubebuilder:default=catalog
	// +kubebuilder:validation:Enum=catalog;agent
	API         string `json:"api,omitempty"`
	HTTPAddr    string `json:"httpAddr,omitempty"`
	ServiceName string `json:"serviceName,omitempty"`
	// The path of a CA file in the container.
	CACert              string                    `json:"caCert,omitempty"`
	CACertSecretRef     *corev1.SecretKeySelector `json:"caCertSecretRef,omitempty"`
	ClientCertSecretRef *corev1.SecretKeySelector `json:"clientCertSecretRef,omitempty"`
	ClientKeySecretRef  *corev1.SecretKeySelector `json:"clientKeySecretRef,omitempty"`
	TokenSecretRef      *corev1.SecretKeySelector `json:"tokenSecretRef,omitempty"`
	TLSSkipVerify       bool                      `json:"tlsSkipVerify,omitempty"`
	Tags                []string                  `json:"tags,omitempty"`
	Datacenters         []string                  `json:"datacenters,omitempty"`
	Meta                map[string]string         `json:"meta,omitempty"`
}

// Security relaxes some of Garage's checks.
type Security struct {
	AllowInsecureSecretPermissions bool `json:"allowInsecureSecretPermissions,omitempty"`
	AllowPunycode                  bool `json:"allowPunycode,omitempty"`
	// Not supported: Garage does not serve TLS.
	TLS *TLS `json:"tls,omitempty"`
}

// TLS is in the schema for compatibility, and is refused.
type TLS struct {
	Enabled       bool                      `json:"enabled,omitempty"`
	CASecretRef   *corev1.SecretKeySelector `json:"caSecretRef,omitempty"`
	CertSecretRef *corev1.SecretKeySelector `json:"certSecretRef,omitempty"`
	KeySecretRef  *corev1.SecretKeySelector `json:"keySecretRef,omitempty"`
}

// Logging configures Garage's logs.
type Logging struct {
	// A RUST_LOG filter, such as garage=debug.
	Level    string `json:"level,omitempty"`
	Syslog   bool   `json:"syslog,omitempty"`
	Journald bool   `json:"journald,omitempty"`
}

// Monitoring shapes a Prometheus ServiceMonitor.
type Monitoring struct {
	Enabled           bool              `json:"enabled,omitempty"`
	Interval          string            `json:"interval,omitempty"`
	AdditionalLabels  map[string]string `json:"additionalLabels,omitempty"`
	MetricRelabelings []RelabelConfig   `json:"metricRelabelings,omitempty"`
}

// RelabelConfig is one Prometheus relabelling step.
type RelabelConfig struct {
	SourceLabels []string `json:"sourceLabels,omitempty"`
	Separator    *string  `json:"separator,omitempty"`
	TargetLabel  string   `json:"targetLabel,omitempty"`
	Regex        string   `json:"regex,omitempty"`
	// +kubebuilder:validation:Minimum=0
	Modulus     int64   `json:"modulus,omitempty"`
	Replacement *string `json:"replacement,omitempty"`
	// +kubebuilder:default=replace
	// +kubebuilder:validation:Enum=replace;Replace;keep;Keep;drop;Drop;hashmod;HashMod;labelmap;LabelMap;labeldrop;LabelDrop;labelkeep;LabelKeep;lowercase;Lowercase;uppercase;Uppercase;keepequal;KeepEqual;dropequal;DropEqual
	Action string `json:"action,omitempty"`
}
