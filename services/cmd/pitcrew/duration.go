package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pitcrew/pitcrew/services/api/duration"
)

// acceptDays lets every duration flag of a command and of its subcommands take days. So do the flags' variables.
func acceptDays(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "duration" {
			flag.Value = durationWithDays{flag.Value}
		}
	})
	for _, subcommand := range cmd.Commands() {
		acceptDays(subcommand)
	}
}

type durationWithDays struct{ pflag.Value }

func (d durationWithDays) Set(text string) error {
	length, err := duration.Parse(text)
	if err != nil {
		return err
	}
	return d.Value.Set(length.String())
}
