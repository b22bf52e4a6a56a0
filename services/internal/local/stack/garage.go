package stack

import (
	"context"
	"net"

	"github.com/pelletier/go-toml/v2"

	"github.com/pitcrew/pitcrew/services/internal/local/programs"
)

// Region is the local Garage's S3 region.
const Region = "garage"

// GarageSettings say where a lone Garage node keeps things and listens.
type GarageSettings struct {
	// Credentials is the directory that [Credentials.Write] made for Garage.
	Credentials, Data   string
	S3, Admin, RPC, Web string
}

// TOML returns the node's configuration file.
func (g GarageSettings) TOML() (string, error) {
	type s3API struct {
		Bind   string `toml:"api_bind_addr"`
		Region string `toml:"s3_region"`
	}
	type s3Web struct {
		Bind       string `toml:"bind_addr"`
		RootDomain string `toml:"root_domain"`
	}
	type admin struct {
		Bind             string `toml:"api_bind_addr"`
		TokenFile        string `toml:"admin_token_file"`
		MetricsTokenFile string `toml:"metrics_token_file"`
	}
	text, err := toml.Marshal(struct {
		MetadataDir string `toml:"metadata_dir"`
		DataDir     string `toml:"data_dir"`
		Engine      string `toml:"db_engine"`
		Fsync       bool   `toml:"metadata_fsync"`
		Snapshots   string `toml:"metadata_auto_snapshot_interval"`
		Factor      int    `toml:"replication_factor"`
		RPCBind     string `toml:"rpc_bind_addr"`
		RPCPublic   string `toml:"rpc_public_addr"`
		SecretFile  string `toml:"rpc_secret_file"`
		S3          s3API  `toml:"s3_api"`
		Web         s3Web  `toml:"s3_web"`
		Admin       admin  `toml:"admin"`
	}{
		// There is no second copy to repair from, so the metadata must bear a power cut. SQLite does, if it syncs.
		MetadataDir: g.Data + "/metadata", DataDir: g.Data + "/data", Engine: "sqlite", Fsync: true,
		Snapshots: "6h", Factor: 1,
		RPCBind: g.RPC, RPCPublic: g.RPC, SecretFile: g.Credentials + "/rpc-secret",
		S3: s3API{g.S3, Region}, Web: s3Web{g.Web, WebRootDomain},
		Admin: admin{g.Admin, g.Credentials + "/admin-token", g.Credentials + "/metrics-token"},
	})
	return string(text), err
}

// WebRootDomain is the suffix under which the local Garage serves websites.
const WebRootDomain = ".web.localhost"

// StartGarage returns once Garage's Admin API listens. A new node has no layout yet.
func (s *Stack) StartGarage(ctx context.Context) (*Child, error) {
	config, err := GarageSettings{
		Credentials: s.Path("credentials", "garage"), Data: s.Path("data", "garage"),
		S3: s.Address(PortS3), Admin: s.Address(PortGarageAdmin), RPC: s.Address(PortGarageRPC),
		Web: s.Address(PortGarageWeb),
	}.TOML()
	if err != nil {
		return nil, err
	}
	path := s.Path("credentials", "garage", "garage.toml")
	if err := WriteFile(path, config); err != nil {
		return nil, err
	}
	child, err := s.startProgram(programs.Garage, "--config", path, "server")
	if err != nil {
		return nil, err
	}
	return child, await(ctx, programs.Garage, child, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Address(PortGarageAdmin))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
