package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:generate sh -c "go run . reference >../../../docs/configuration.md"

const referenceHead = `# Configuration

<!-- Generated from the flags by make generate. -->

Every flag below is also a variable, which the flag overrides: ` + "`--nats-url` is `PITCREW_NATS_URL`" + `. The chart sets most of them
from [its values](../deploy/chart/values.yaml), and passes on any other in a service's ` + "`args`" + `. A wrong flag, value or credential
stops a service at once, with a message that names it. [Monitoring](monitoring.md) has the ` + "`OTEL_`" + ` variables.
`

func referenceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reference", Short: "Print docs/configuration.md", Args: cobra.NoArgs, Hidden: true,
		Run: func(cmd *cobra.Command, _ []string) { writeReference(cmd.OutOrStdout()) },
	}
}

// writeReference lists the flags of what an administrator deploys. A flag that the services share stands once.
func writeReference(out io.Writer) {
	var commands []*cobra.Command
	for _, definition := range services {
		commands = append(commands, serviceCommand(definition))
	}
	lacking := func(flag *pflag.Flag) int {
		return len(slices.DeleteFunc(slices.Clone(commands), func(cmd *cobra.Command) bool { return cmd.Flags().Lookup(flag.Name) != nil }))
	}
	fmt.Fprint(out, referenceHead)
	writeFlags(out, "Every service", "", commands[0], func(flag *pflag.Flag) bool { return lacking(flag) == 0 })
	writeFlags(out, "Every service but the gateway", "", commands[0], func(flag *pflag.Flag) bool { return lacking(flag) == 1 })
	for _, cmd := range commands {
		writeFlags(out, "`pitcrew "+cmd.Name()+"`", cmd.Short, cmd, func(flag *pflag.Flag) bool { return lacking(flag) > 1 })
	}
	for _, cmd := range []*cobra.Command{installCommand(), upgradeCommand().Commands()[0], uninstallCommand(), upCommand()} {
		writeFlags(out, "`pitcrew "+cmd.CommandPath()+"`", cmd.Short, cmd, func(*pflag.Flag) bool { return true })
	}
}

func writeFlags(out io.Writer, title, summary string, cmd *cobra.Command, wanted func(*pflag.Flag) bool) {
	fmt.Fprintf(out, "\n## %s\n\n", title)
	if summary != "" {
		fmt.Fprintf(out, "%s.\n\n", summary)
	}
	fmt.Fprint(out, "| Flag | Default | Meaning |\n|---|---|---|\n")
	escape := strings.NewReplacer("|", `\|`, "$", `\$`, "~", `\~`, "<", "&lt;")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		preset := "`" + flag.DefValue + "`"
		if flag.DefValue == "" || flag.DefValue == "[]" {
			preset = ""
		}
		if wanted(flag) {
			fmt.Fprintf(out, "| `--%s` | %s | %s |\n", flag.Name, preset, escape.Replace(flag.Usage))
		}
	})
}
