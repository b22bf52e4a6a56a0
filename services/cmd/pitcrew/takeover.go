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
	var options takeover.Options
	cmd.Flags().BoolVar(&options.Apply, "apply", false, "make the changes")
	cmd.Flags().BoolVar(&options.AcceptLostAccess, "accept-lost-access", false,
		"go on although declarations that the default bucket scope does not allow will stop working")
	options.OperatorNamespaces.Flags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := options.OperatorNamespaces.Validate(); err != nil {
			return err
		}
		client, err := connect()
		if err != nil {
			return err
		}
		return takeover.Run(cmd.Context(), client, cmd.OutOrStdout(), options)
	}
	return cmd
}
