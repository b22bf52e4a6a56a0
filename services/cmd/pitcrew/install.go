package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/pitcrew/pitcrew/services/internal/install"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func installCommand() *cobra.Command {
	var options install.Options
	cmd := &cobra.Command{Use: "install", Short: "Install or upgrade the CRDs, and register the webhooks"}
	cmd.Flags().StringVar(&options.Namespace, "namespace", "pitcrew-system",
		"namespace of Pitcrew's own Leases and Secrets")
	webhookService := cmd.Flags().String("webhook-service", "",
		"Service in --namespace whose port 443 leads to the converter")
	cmd.Flags().StringVar(&options.Converter.URL, "webhook-url", "",
		"https URL of a converter that runs outside the cluster")
	cmd.Flags().StringVar(&options.InjectCAFrom, "webhook-ca-from", "",
		"cert-manager Certificate, as namespace/name, that the converter has mounted")
	cmd.Flags().BoolVar(&options.Compute, "compute", false,
		"also install the ComputeReservation CRD; leave it off where Kubeform is installed")
	cmd.Flags().StringSliceVar(&options.RandomSecrets, "random-secret", nil,
		"Secret in --namespace, as name/key, to make with a random value unless it exists")
	cmd.Flags().StringVar(&options.GarageImage, "garage-image", "",
		"the reconciler's --garage-image; refused if it would change the version of a cluster that is being taken over")
	options.Note = func(note string) { fmt.Fprintln(cmd.OutOrStdout(), note) }
	cmd.MarkFlagsMutuallyExclusive("webhook-service", "webhook-url")
	return administer(cmd, "The CRDs are installed.", func(ctx context.Context, client *kube.Client) error {
		if *webhookService != "" {
			options.Converter.Service = kube.Ref{Namespace: options.Namespace, Name: *webhookService}
		}
		return install.Run(ctx, client, options)
	})
}

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the admission webhooks, once the services have stopped; the CRDs and all objects stay",
	}
	return administer(cmd, "Admission is removed. The CRDs, their objects and every Garage are as they were.",
		install.Unregister)
}

// administer makes cmd run one change to the Kubernetes API, and print done when it has succeeded.
func administer(cmd *cobra.Command, done string, change func(context.Context, *kube.Client) error) *cobra.Command {
	connect := kubeconfigFlag(cmd, "pitcrew-install")
	timeout := cmd.Flags().Duration("timeout", 2*time.Minute, "how long to keep at it")
	cmd.Args, cmd.PreRunE = cobra.NoArgs, readVariables
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connect()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		if err := change(ctx, client); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), done)
		return nil
	}
	return cmd
}

// kubeconfigFlag adds --kubeconfig to a command. The result connects to the Kubernetes API as a field manager.
func kubeconfigFlag(cmd *cobra.Command, manager string) (connect func() (*kube.Client, error)) {
	path := cmd.Flags().String("kubeconfig", "",
		"kubeconfig file; by default $KUBECONFIG, ~/.kube/config or the Pod's own account")
	return func() (*kube.Client, error) {
		config, err := kube.LoadConfig(*path)
		if err != nil {
			return nil, err
		}
		return kube.New(config, manager)
	}
}
