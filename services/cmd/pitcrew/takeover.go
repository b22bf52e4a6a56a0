package main

import (
	"errors"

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
	flags := cmd.Flags()
	flags.BoolVar(&options.Apply, "apply", false, "make the changes")
	revert := flags.Bool("revert", false, "go back: remove what is Pitcrew's, once it has been uninstalled")
	backup := flags.String("backup", "", "only write the Garage resources and their Secrets to this new file")
	flags.StringVar(&options.Namespace, "namespace", "pitcrew-system", "namespace of Pitcrew's own Leases and Secrets")
	flags.StringVar(&options.GarageImage, "garage-image", "",
		"the reconciler's --garage-image, to check that it changes no cluster's version")
	flags.BoolVar(&options.AcceptLostAccess, "accept-lost-access", false,
		"go on although declarations that the default bucket scope does not allow will stop working")
	flags.BoolVar(&options.AcceptUnservedKinds, "accept-unserved-kinds", false,
		"go on although nothing will act on the objects of kinds that only garage-operator has")
	options.OperatorNamespaces.Flags(flags)
	cmd.MarkFlagsMutuallyExclusive("backup", "apply")
	cmd.MarkFlagsMutuallyExclusive("backup", "revert")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := options.OperatorNamespaces.Validate(); err != nil {
			return err
		}
		if options.Namespace == "" { // It would mean every namespace.
			return misuse(cmd, errors.New("--namespace is empty"))
		}
		client, err := connect()
		switch {
		case err != nil:
			return err
		case flags.Changed("backup"):
			return takeover.Backup(cmd.Context(), client, cmd.OutOrStdout(), *backup)
		case *revert:
			return takeover.Revert(cmd.Context(), client, cmd.OutOrStdout(), options)
		}
		return takeover.Run(cmd.Context(), client, cmd.OutOrStdout(), options)
	}
	return cmd
}
