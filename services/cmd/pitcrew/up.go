package main

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/deploy"
	"github.com/pitcrew/pitcrew/services/internal/local/up"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

func upCommand() *cobra.Command {
	var cfg up.Config
	cmd := &cobra.Command{
		Use: "up", Short: "Run NATS, a Kubernetes API, Garage and every service on this machine",
		Args: cobra.NoArgs, PreRunE: readVariables,
	}
	cfg.Flags(cmd.Flags())
	cmd.RunE = withTelemetry(cmd, "pitcrew", func(ctx context.Context, log *slog.Logger, _ *telemetry.Telemetry) error {
		return up.Run(ctx, cfg, services, cmd.OutOrStdout(), log)
	})
	return cmd
}

func exampleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "example", Short: "Print the manifest of a bucket and a key", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(deploy.Quickstart)
			return err
		},
	}
}
