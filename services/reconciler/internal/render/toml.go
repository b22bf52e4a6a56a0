package render

import (
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
)

// garageTOML is Garage's configuration file. Garage ignores keys that it does not know.
type garageTOML struct {
	MetadataDir                  string `toml:"metadata_dir"`
	DataDir                      any    `toml:"data_dir,inline"` // A string or a []dataDirEntry.
	MetadataFsync                bool   `toml:"metadata_fsync,omitempty"`
	DataFsync                    bool   `toml:"data_fsync,omitempty"`
	MetadataSnapshotsDir         string `toml:"metadata_snapshots_dir,omitempty"`
	MetadataAutoSnapshotInterval string `toml:"metadata_auto_snapshot_interval,omitempty"`

	DBEngine            string `toml:"db_engine"`
	LMDBMapSize         int64  `toml:"lmdb_map_size,omitempty"`
	FjallBlockCacheSize int64  `toml:"fjall_block_cache_size,omitempty"`

	ReplicationFactor int    `toml:"replication_factor"`
	ConsistencyMode   string `toml:"consistency_mode"`

	BlockSize                int64 `toml:"block_size,omitempty"`
	BlockRAMBufferMax        int64 `toml:"block_ram_buffer_max,omitempty"`
	BlockMaxConcurrentReads  *int  `toml:"block_max_concurrent_reads,omitempty"`
	BlockMaxConcurrentWrites *int  `toml:"block_max_concurrent_writes_per_request,omitempty"`
	CompressionLevel         any   `toml:"compression_level"`
	DisableScrub             bool  `toml:"disable_scrub,omitempty"`
	UseLocalTZ               bool  `toml:"use_local_tz,omitempty"`

	AllowWorldReadableSecrets bool `toml:"allow_world_readable_secrets,omitempty"`
	AllowPunycode             bool `toml:"allow_punycode,omitempty"`

	RPCSecretFile       string   `toml:"rpc_secret_file"`
	RPCBindAddr         string   `toml:"rpc_bind_addr"`
	RPCBindOutgoing     bool     `toml:"rpc_bind_outgoing,omitempty"`
	RPCPublicAddr       string   `toml:"rpc_public_addr,omitempty"`
	RPCPublicAddrSubnet string   `toml:"rpc_public_addr_subnet,omitempty"`
	RPCPingTimeout      int64    `toml:"rpc_ping_timeout_msec,omitempty"`
	RPCTimeout          int64    `toml:"rpc_timeout_msec,omitempty"`
	BootstrapPeers      []string `toml:"bootstrap_peers"`

	S3API      s3TOML          `toml:"s3_api"`
	K2VAPI     *k2vTOML        `toml:"k2v_api"`
	Web        *webTOML        `toml:"s3_web"`
	Admin      adminTOML       `toml:"admin"`
	Kubernetes *kubernetesTOML `toml:"kubernetes_discovery"`
	Consul     *consulTOML     `toml:"consul_discovery"`
}

type dataDirEntry struct {
	Path     string `toml:"path"`
	Capacity string `toml:"capacity,omitempty"`
	ReadOnly bool   `toml:"read_only,omitempty"`
}

// dataDirAt describes one of several data directories. Garage refuses a capacity on a read-only one.
func dataDirAt(path string, capacity *resource.Quantity, readOnly bool) dataDirEntry {
	if readOnly {
		return dataDirEntry{Path: path, ReadOnly: true}
	}
	return dataDirEntry{Path: path, Capacity: strconv.FormatInt(byteCount(capacity), 10)}
}

type s3TOML struct {
	BindAddr   string `toml:"api_bind_addr"`
	Region     string `toml:"s3_region"`
	RootDomain string `toml:"root_domain,omitempty"`

	PublicEndpoint          string `toml:"public_endpoint,omitempty"`
	PublicEndpointPathStyle *bool  `toml:"public_endpoint_path_style"`
}

type k2vTOML struct {
	BindAddr       string `toml:"api_bind_addr"`
	PublicEndpoint string `toml:"public_endpoint,omitempty"`
}

type webTOML struct {
	BindAddr         string `toml:"bind_addr"`
	RootDomain       string `toml:"root_domain"`
	AddHostToMetrics bool   `toml:"add_host_to_metrics,omitempty"`
}

type adminTOML struct {
	BindAddr            string `toml:"api_bind_addr"`
	AdminTokenFile      string `toml:"admin_token_file"`
	MetricsTokenFile    string `toml:"metrics_token_file,omitempty"`
	MetricsRequireToken bool   `toml:"metrics_require_token,omitempty"`
	TraceSink           string `toml:"trace_sink,omitempty"`
}

type kubernetesTOML struct {
	Namespace   string `toml:"namespace"`
	ServiceName string `toml:"service_name"`
	SkipCRD     bool   `toml:"skip_crd,omitempty"`
}

type consulTOML struct {
	API           string            `toml:"api,omitempty"`
	HTTPAddr      string            `toml:"consul_http_addr"`
	ServiceName   string            `toml:"service_name"`
	CACert        string            `toml:"ca_cert,omitempty"`
	ClientCert    string            `toml:"client_cert,omitempty"`
	ClientKey     string            `toml:"client_key,omitempty"`
	Token         string            `toml:"token,omitempty"`
	TLSSkipVerify bool              `toml:"tls_skip_verify,omitempty"`
	Tags          []string          `toml:"tags,omitempty"`
	Datacenters   []string          `toml:"datacenters,omitempty"`
	Meta          map[string]string `toml:"meta,omitempty"`
}
