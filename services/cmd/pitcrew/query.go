package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/cli"
)

// query describes a command that asks the gateway.
type query struct {
	use, short string
	// least and most bound the number of arguments.
	least, most int
	needsName   bool
	// lists adds -A and -l.
	lists bool
	run   func(*cli.Client, context.Context, cli.Target) error
}

func queryCommands() []*cobra.Command {
	status := func(c *cli.Client, ctx context.Context, _ cli.Target) error { return c.Status(ctx) }
	var commands []*cobra.Command
	for _, q := range []query{
		{use: "status", short: "Show what every cluster holds; exit 1 if anything is not Ready", run: status},
		{use: "get KIND [NAME]", short: "Show one object, or all of a kind", least: 1, most: 2, lists: true, run: (*cli.Client).Get},
		{use: "watch [KIND [NAME]]", short: "Show changes as they happen", most: 2, lists: true, run: (*cli.Client).Watch},
		{use: "history KIND NAME", short: "Show who changed an object, and what was done about it", least: 1, most: 2, needsName: true, run: (*cli.Client).History},
		{use: "explain KIND NAME", short: "Find why an object is not Ready; exit 1 if it is not", least: 1, most: 2, needsName: true, run: (*cli.Client).Explain},
		{use: "access bucket|key NAME", short: "Show who can reach a bucket, or what a key can reach", least: 1, most: 2, needsName: true, run: (*cli.Client).Access},
	} {
		commands = append(commands, q.command())
	}
	return commands
}

func (q query) command() *cobra.Command {
	var options cli.Options
	cmd := &cobra.Command{Use: q.use, Short: q.short, ValidArgsFunction: completeTarget(&options, q.most)}
	options.Flags(cmd.Flags())
	if q.lists {
		cmd.Flags().BoolVarP(&options.AllNamespaces, "all-namespaces", "A", false, "look in every namespace")
		cmd.Flags().StringVarP(&options.Selector, "selector", "l", "", "label selector, as kubectl takes it")
	}
	if cmd.Name() == "get" {
		cmd.Flags().StringVar(&options.Version, "api-version", "", "version for -o json and -o yaml, such as v1beta1")
	}
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json", "yaml", "wide"}, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var target cli.Target
		err := cobra.RangeArgs(q.least, q.most)(cmd, args)
		if err == nil && len(args) > 0 {
			target, err = cli.ParseTarget(args, q.needsName)
		}
		if err == nil && target.Name != "" && cmd.Name() == "get" && options.Selector != "" {
			err = errors.New("give a name or --selector, not both")
		}
		if err != nil {
			return usageError{fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())}
		}
		options.AllNamespaces = options.AllNamespaces || q.most == 0 && options.Namespace == ""
		client, err := cli.NewClient(options, cmd.OutOrStdout(), cmd.ErrOrStderr())
		if err != nil {
			return usageError{err}
		}
		err = q.run(client, cmd.Context(), target)
		if _, mistaken := errors.AsType[cli.Mistake](err); mistaken {
			return usageError{err}
		}
		return err
	}
	return cmd
}

func completeTarget(options *cli.Options, most int) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 && most > 0 {
			for _, t := range catalog.Public {
				words = append(words, catalog.Word(t))
			}
		} else if target, err := cli.ParseTarget(args, false); err == nil && len(args) == 1 {
			if client, err := cli.NewClient(*options, io.Discard, io.Discard); err == nil {
				words, _ = client.Names(cmd.Context(), target) // With no gateway there is nothing to offer.
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
