package main

import (
	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/internal/install/takeover"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func takeoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "takeover", Short: "Show, or with --apply make, the changes that hand a garage-operator installation to Pitcrew",
		Args: cobra.NoArgs,
	}
	kubeconfig := cmd.Flags().String("kubeconfig", "", "kubeconfig file; by default $KUBECONFIG, ~/.kube/config or the Pod's own account")
	apply := cmd.Flags().Bool("apply", false, "make the changes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := kube.LoadConfig(*kubeconfig)
		if err != nil {
			return err
		}
		client, err := kube.New(config, "pitcrew-takeover")
		if err != nil {
			return err
		}
		return takeover.Run(cmd.Context(), client, cmd.OutOrStdout(), *apply)
	}
	return cmd
}
