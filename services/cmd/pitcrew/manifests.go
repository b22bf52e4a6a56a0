package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/cli/manifest"
)

const pathsHelp = "A PATH is a YAML or JSON file, a directory of them, or - for standard input, which is the default."

func loadManifests(cmd *cobra.Command, paths []string) ([]manifest.File, error) {
	if len(paths) == 0 {
		paths = []string{manifest.Stdin}
	}
	return manifest.Load(paths, cmd.InOrStdin())
}

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "validate [PATH...]", Short: "Check manifests, with no cluster"}
	cmd.Long = "Check manifests as the API server and admission would check their creation.\n\n" + pathsHelp
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		files, err := loadManifests(cmd, paths)
		if err != nil {
			return err
		}
		report, err := manifest.Check(cmd.Context(), files)
		if err != nil {
			return err
		}
		return report.Print(cmd.OutOrStdout(), *strict)
	}
	return cmd
}

func convertCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "convert [PATH...]", Short: "Rewrite manifests in the current API versions"}
	cmd.Long = "Rewrite manifests in the current API versions, keeping comments and order and adding no defaults.\n\n" +
		pathsHelp
	to := cmd.Flags().String("to", "v1beta2", "version for GarageClusters: v1beta2 or v1beta1")
	write := cmd.Flags().BoolP("write", "w", false, "change the files in place, and print the names of those that changed")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *to != "v1beta2" && *to != "v1beta1" {
			return usageError{fmt.Errorf("--to is %q; use v1beta2 or v1beta1", *to)}
		}
		if *write && (len(paths) == 0 || slices.Contains(paths, manifest.Stdin)) {
			return usageError{errors.New("--write cannot change standard input; name files or directories")}
		}
		files, err := loadManifests(cmd, paths)
		if err != nil {
			return err
		}
		converted, problems := manifest.ConvertAll(files, core.Group+"/"+*to)
		for _, problem := range problems {
			fmt.Fprintln(cmd.ErrOrStderr(), problem)
		}
		switch {
		case len(problems) > 0:
			return errors.New("nothing was converted")
		case *write:
			return manifest.Save(converted, cmd.OutOrStdout())
		}
		return manifest.Print(converted, cmd.OutOrStdout())
	}
	return cmd
}
