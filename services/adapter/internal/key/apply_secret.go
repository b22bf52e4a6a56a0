package key

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

type liveSecret = kube.Live[corev1.Secret]

// withSecret acts on a Secret that was observed, and fails with a conflict if it has changed since.
func (h *handler) withSecret(ctx context.Context, observed *corev1.Secret, act func(*liveSecret) error) error {
	secret, err := kube.Secret.Get(ctx, h.Env.Kube, kube.RefOf(observed))
	if err != nil {
		return err
	}
	if secret == nil || secret.Object.ResourceVersion != observed.ResourceVersion {
		return apierrors.NewConflict(corev1.Resource("secrets"), observed.Name, errors.New("it has changed"))
	}
	return act(secret)
}

func (h *handler) writeSecret(ctx context.Context, live *liveKey, s snapshot, write writeSecret) error {
	var err error
	if s.secret == nil {
		_, err = kube.Secret.Create(ctx, h.Env.Kube, write.want)
	} else {
		err = h.withSecret(ctx, s.secret, func(have *liveSecret) error { return h.replaceSecret(ctx, have, write.want) })
	}
	switch {
	case apierrors.IsInvalid(err):
		return fault.Terminal(reason.SecretRefused, err.Error(), "correct spec.secretTemplate")
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return fault.Waiting(reason.SecretRefused, "the namespace is being deleted", "")
	case err == nil && write.cause == service.CauseDrift:
		h.Record(ctx, live, service.Activity{
			Action: "SecretRewritten", Cause: write.cause, Message: "wrote Secret " + write.want.Name,
			Before: write.found, After: "as declared",
		})
	}
	return err
}

func (h *handler) replaceSecret(ctx context.Context, have *liveSecret, want *corev1.Secret) error {
	patchable := have.Object.Type == want.Type && (sameData(have.Object, want) || !ptr.Deref(have.Object.Immutable, false))
	if patchable {
		return have.Patch(ctx, func(s *corev1.Secret) {
			s.Data, s.Labels, s.Annotations, s.OwnerReferences =
				want.Data, want.Labels, want.Annotations, want.OwnerReferences
		})
	}
	if err := kube.Secret.DryRun(ctx, h.Env.Kube, want); apierrors.IsInvalid(err) {
		return err // The Secret that works stays.
	}
	if err := have.Delete(ctx); err != nil {
		return err
	}
	_, err := kube.Secret.Create(ctx, h.Env.Kube, want)
	return err
}

func (h *handler) snapshotImport(ctx context.Context, live *liveKey, pair plan.Pair) error {
	_, err := kube.Secret.Create(ctx, h.Env.Kube, plan.Snapshot(live.Object, pair))
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return annotate(ctx, live, core.AnnotationResolvedImportAccessKeyID, pair.ID)
}

func (h *handler) releaseSecret(ctx context.Context, s snapshot) error {
	return h.withSecret(ctx, s.secret, func(secret *liveSecret) error {
		return secret.Patch(ctx, func(released *corev1.Secret) {
			released.OwnerReferences = nil
			metav1.SetMetaDataAnnotation(&released.ObjectMeta, core.AnnotationRetainedFrom, s.key.Name)
		})
	})
}
