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
	// The installer writes the validating webhooks last, so the other objects exist if they do.
	r.validating, err = kube.ValidatingWebhooks.Get(ctx, client, kube.Ref{Name: registration.Name})
	if r.validating == nil {
		return r, err
	}
	r.address = registration.AddressIn(r.validating.Object)
	r.mutating, err = kube.MutatingWebhooks.Get(ctx, client, kube.Ref{Name: registration.Name})
	if err != nil {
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

// trust sets the CA bundle of every registration that has a different one.
func (r registrations) trust(ctx context.Context, bundle []byte) error {
	var failures []error
	for _, crd := range r.crds {
		// Patch would find this out too, but comparing whole CRDs is expensive.
		if !bytes.Equal(crd.Object.Spec.Conversion.Webhook.ClientConfig.CABundle, bundle) {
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
