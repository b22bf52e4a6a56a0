package adapter

import (
	"context"
	"fmt"
	"io"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/export"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Export writes manifests that adopt what a Garage holds, for the namespace of the named GarageCluster. It only reads.
func Export(ctx context.Context, adminURL, token, cluster string, out io.Writer) error {
	config := garage.Config{Endpoint: adminURL, Token: token, HTTP: connection.NewHTTP()}
	return exportUndeclared(ctx, export.Declared{}, config, cluster, out)
}

func exportUndeclared(
	ctx context.Context, declared export.Declared, config garage.Config, cluster string, out io.Writer,
) error {
	defer config.HTTP.CloseIdleConnections()
	found, err := export.Read(ctx, garage.New(config).Needing(garage.ExportCalls), declared)
	if err != nil {
		return err
	}
	return found.Write(cluster, out)
}

// ExportCluster is [Export] for the Garage behind a GarageCluster. It leaves out what a resource already declares.
func ExportCluster(ctx context.Context, client *kube.Client, ref kube.Ref, clusterDomain string, out io.Writer) error {
	cluster, err := catalog.Cluster.Get(ctx, client, ref)
	if err != nil {
		return err
	}
	if cluster == nil {
		return fmt.Errorf("GarageCluster %s does not exist; name another with --cluster and -n, or pass --garage-admin",
			ref)
	}
	connections := connection.NewRegistry(client, clusterDomain)
	target, err := connections.Resolve(ctx, cluster.Object)
	if err != nil {
		return err
	}
	declared, err := export.ReadDeclared(ctx, client, ref.Namespace)
	if err != nil {
		return err
	}
	config := garage.Config{Endpoint: target.AdminURL, Token: target.Token, HTTP: connections.HTTPFor(target)}
	return exportUndeclared(ctx, declared, config, ref.Name, out)
}
