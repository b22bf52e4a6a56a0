package main

import (
	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/internal/install/takeover"
)

func takeoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "takeover", Short: "Show, or with --apply make, the changes that hand a garage-operator " +
			"installation to Pitcrew",
		Args: cobra.NoArgs,
	}
	connect := kubeconfigFlag(cmd, "pitcrew-takeover")
	apply := cmd.Flags().Bool("apply", false, "make the changes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connect()
		if err != nil {
			return err
		}
		return takeover.Run(cmd.Context(), client, cmd.OutOrStdout(), *apply)
	}
	return cmd
}
