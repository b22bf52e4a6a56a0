package certificate

import (
	"bytes"
	"context"
	"errors"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// registrations are the objects that tell the API server which certificates to trust.
type registrations struct {
	address    registration.Address
	validating *kube.Live[registrationv1.ValidatingWebhookConfiguration]
	mutating   *kube.Live[registrationv1.MutatingWebhookConfiguration]
	crds       []*kube.Live[apiextensionsv1.CustomResourceDefinition]
}

// readRegistrations returns a zero address if the converter is not registered.
func readRegistrations(ctx context.Context, client *kube.Client) (r registrations, err error) {
	// The installer writes this one last, so the rest are there if it is.
	if r.validating, err = kube.ValidatingWebhooks.Get(ctx, client, kube.Ref{Name: registration.Name}); r.validating == nil {
		return r, err
	}
	r.address = registration.AddressIn(r.validating.Object)
	if r.mutating, err = kube.MutatingWebhooks.Get(ctx, client, kube.Ref{Name: registration.Name}); err != nil {
		return r, err
	}
	for name := range registration.Converted {
		crd, err := kube.CRD.Get(ctx, client, kube.Ref{Name: name})
		if err != nil {
			return r, err
		}
		if crd != nil && crd.Object.Spec.Conversion.Webhook != nil {
			r.crds = append(r.crds, crd)
		}
	}
	return r, nil
}

// trust writes bundle wherever another is.
func (r registrations) trust(ctx context.Context, bundle []byte) error {
	var failures []error
	for _, crd := range r.crds {
		if !bytes.Equal(crd.Object.Spec.Conversion.Webhook.ClientConfig.CABundle, bundle) { // Comparing whole CRDs is dear.
			failures = append(failures, crd.Patch(ctx, func(crd *apiextensionsv1.CustomResourceDefinition) {
				crd.Spec.Conversion.Webhook.ClientConfig.CABundle = bundle
			}))
		}
	}
	if r.mutating != nil {
		failures = append(failures, r.mutating.Patch(ctx, func(c *registrationv1.MutatingWebhookConfiguration) {
			for i := range c.Webhooks {
				c.Webhooks[i].ClientConfig.CABundle = bundle
			}
		}))
	}
	failures = append(failures, r.validating.Patch(ctx, func(c *registrationv1.ValidatingWebhookConfiguration) {
		for i := range c.Webhooks {
			c.Webhooks[i].ClientConfig.CABundle = bundle
		}
	}))
	return errors.Join(failures...)
}
