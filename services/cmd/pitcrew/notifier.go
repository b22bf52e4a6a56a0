package main

import (
	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/notifier"
)

func notifierCheckCommand() *cobra.Command {
	var settings notifier.Settings
	cmd := &cobra.Command{
		Use: "check", Short: "Check the notifier's settings, and say what each receiver would get",
		Args: cobra.NoArgs, PreRunE: readVariables,
	}
	settings.Flags(cmd.Flags())
	sendTest := cmd.Flags().Bool("send", false, "also send each receiver a test message")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := settings.Describe(cmd.OutOrStdout()); err != nil || !*sendTest {
			return err
		}
		return settings.SendTest(cmd.Context(), cmd.OutOrStdout())
	}
	return cmd
}
