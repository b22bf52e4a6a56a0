// Package install puts into a Kubernetes API what Pitcrew needs there. Running it again changes nothing.
package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/internal/admission/protection"
	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// Options say what to install.
type Options struct {
	// Namespace is Pitcrew's own. It is made if it is missing.
	Namespace string
	// LocalUsers gives the services' rights to the token users of `pitcrew up` and compose.
	LocalUsers bool
	// Converter is where the API server finds the webhooks. If it is zero, an earlier registration
	// stays; with none, there is no admission, and only the storage versions are served.
	Converter registration.Address
	// InjectCAFrom names the cert-manager Certificate, as namespace/name, whose CA is to be trusted.
	// If it is empty, the converter registers its own.
	InjectCAFrom string
	// Compute installs the ComputeReservation CRD. Once it is there, it is upgraded either way.
	Compute bool
	// RandomSecrets names Secrets in Namespace, each as name/key, that get a random value if they are missing.
	RandomSecrets []string
	// GarageImage is the reconciler's --garage-image, if it will have one. It is only checked.
	GarageImage string
	// Note, if set, is told of what the installation drops without harm.
	Note func(string)
}

// Run installs the CRDs and their guards and registers the webhooks, and returns once the CRDs are served.
// It changes nothing if a CRD cannot safely replace the one that is there, or if a takeover would change Garage's version.
func Run(ctx context.Context, client *kube.Client, options Options) error {
	secrets, err := randomSecrets(options.Namespace, options.RandomSecrets)
	if err != nil {
		return err
	}
	if err := options.keepRegistration(ctx, client); err != nil {
		return err
	}
	changes, findings, err := planCRDs(ctx, client, options)
	if err != nil {
		return err
	}
	findings.refuse(checkDefaultImage(ctx, client, options.GarageImage))
	if err := errors.Join(findings.Refusals...); err != nil {
		return fmt.Errorf("nothing was installed: %w", err)
	}
	for _, note := range findings.Notes {
		if options.Note != nil {
			options.Note(note)
		}
	}
	if err := ensureNamespace(ctx, client, options.Namespace); err != nil {
		return err
	}
	group, installing := errgroup.WithContext(ctx)
	for _, change := range changes {
		group.Go(func() error {
			if err := redirectConversion(installing, change); err != nil {
				return err
			}
			return establish(installing, client, change.want)
		})
	}
	group.Go(func() error { return createMissing(installing, client, secrets) })
	if options.LocalUsers {
		group.Go(func() error { return grantLocalUsers(installing, client, options.Namespace) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := applyGuards(ctx, client); err != nil {
		return err
	}
	return registerAdmission(ctx, client, options)
}

// applyGuards installs the policies that keep protected objects. They stay for as long as the CRDs do.
func applyGuards(ctx context.Context, client *kube.Client) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, guard := range protection.Guards() {
		group.Go(func() error {
			if _, err := kube.AdmissionPolicy.Apply(ctx, client, guard.Policy); err != nil {
				return err
			}
			_, err := kube.AdmissionPolicyBinding.Apply(ctx, client, guard.Binding)
			return err
		})
	}
	return group.Wait()
}

func ensureNamespace(ctx context.Context, client *kube.Client, name string) error {
	have, err := kube.Namespace.Get(ctx, client, kube.Ref{Name: name})
	if err == nil && have == nil {
		_, err = kube.Namespace.Apply(ctx, client, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	return err
}

// establish applies a CRD, and waits until the API server serves it.
func establish(ctx context.Context, client *kube.Client, crd *apiextensionsv1.CustomResourceDefinition) error {
	live, err := kube.CRD.Apply(ctx, client, crd)
	for ; err == nil && live != nil; live, err = kube.CRD.Get(ctx, client, kube.RefOf(crd)) {
		for _, condition := range live.Object.Status.Conditions {
			if condition.Type == apiextensionsv1.Established && condition.Status == apiextensionsv1.ConditionTrue {
				return nil
			}
			if condition.Type == apiextensionsv1.NamesAccepted && condition.Status == apiextensionsv1.ConditionFalse {
				return fmt.Errorf("CRD %s clashes with another: %s", crd.Name, condition.Message)
			}
		}
		service.Sleep(ctx, 100*time.Millisecond)
	}
	if err == nil {
		return fmt.Errorf("CRD %s was deleted while it was being installed; run this again", crd.Name)
	}
	return err
}
