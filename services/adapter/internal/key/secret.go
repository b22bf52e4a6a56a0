package key

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// secret is the key's Secret, as far as the pass has come with it.
type secret struct {
	read bool
	// live is nil if there is none. ours says that this very object controls it.
	live *kube.Live[corev1.Secret]
	ours bool
	// written says that it is as the spec wants, and gap what it lacks even so.
	written bool
	gap     string
}

// readSecret fails if the name is taken by a Secret that is neither this object's nor left by an earlier one of its name.
func (p *pass) readSecret(ctx context.Context) error {
	if p.secret.read {
		return nil
	}
	ref := kube.Ref{Namespace: p.k.Namespace, Name: p.k.Template().Name}
	live, err := kube.Secret.Get(ctx, p.Env.Kube, ref)
	if err != nil {
		return err
	}
	if live != nil && !p.mayHave(live.Object) {
		return fault.Waiting(reason.Conflict, fmt.Sprintf("Secret %s exists and does not belong to this key", ref), "delete it, or set spec.secretTemplate.name")
	}
	p.secret = secret{read: true, live: live, ours: live != nil && metav1.IsControlledBy(live.Object, p.k)}
	return nil
}

// mayHave reports whether a Secret was made for a key of this name. One that was retained, or restored from a backup, has no owner.
func (p *pass) mayHave(s *corev1.Secret) bool {
	if owner := metav1.GetControllerOf(s); owner != nil {
		return owner.Kind == core.KindKey && owner.Name == p.k.Name
	}
	restored := s.Labels[core.LabelKey] == topology.LabelValue(p.k.Name) && s.Labels[core.LabelKeySecretOwner] != ""
	return restored || s.Annotations[core.AnnotationRetainedFrom] == p.k.Name
}

func (p *pass) storedPair() plan.Pair {
	if p.secret.live == nil {
		return plan.Pair{}
	}
	return pairIn(p.secret.live.Object, p.k.Template().AccessKeyIDKey, p.k.Template().SecretAccessKeyKey)
}

// storeSecrets brings all of the key's Secrets up to date.
func (p *pass) storeSecrets(ctx context.Context) error {
	pair := plan.Pair{ID: p.have.AccessKeyID, Secret: p.have.SecretAccessKey}
	if err := p.writeSecret(ctx, pair); err != nil {
		return err
	}
	if old := p.k.Status.SecretRef; old != nil && old.Name != p.k.Template().Name {
		renamed, err := kube.Secret.Get(ctx, p.Env.Kube, kube.Ref{Namespace: p.k.Namespace, Name: old.Name})
		if err == nil && renamed != nil && metav1.IsControlledBy(renamed.Object, p.k) {
			err = renamed.Delete(ctx)
		}
		if err != nil {
			p.secret.written = false // So that the status goes on naming the old one.
			return err
		}
	}
	if from := p.k.Spec.ImportKey; from == nil || from.SecretRef == nil || p.k.Annotations[core.AnnotationResolvedImportAccessKeyID] == pair.ID {
		return nil
	}
	// Only now that Garage has taken the pair: the snapshot cannot be corrected.
	if _, err := kube.Secret.Create(ctx, p.Env.Kube, plan.Snapshot(p.k, pair)); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return p.live.Patch(ctx, func(k *v1beta1.GarageKey) {
		metav1.SetMetaDataAnnotation(&k.ObjectMeta, core.AnnotationResolvedImportAccessKeyID, pair.ID)
	})
}

func (p *pass) writeSecret(ctx context.Context, pair plan.Pair) error {
	if err := p.readSecret(ctx); err != nil {
		return err
	}
	connection := plan.Connection{Endpoint: p.site.S3.Public, Region: p.site.S3.Region}
	var err error
	if connection.Bucket, err = p.bucketName(ctx); err != nil {
		return err
	}
	changed, err := p.replaceSecret(ctx, plan.Secret(p.k, pair, connection))
	if apierrors.IsInvalid(err) {
		return fault.Terminal(reason.SecretRefused, err.Error(), "correct spec.secretTemplate")
	}
	if err != nil {
		return err
	}
	if changed != "" && p.cause == service.CauseDrift && p.k.Status.AccessKeyID == pair.ID {
		p.Record(ctx, p.live, service.Activity{Action: "SecretRewritten", Cause: p.cause, Message: "wrote Secret " + p.secret.live.Ref().Name, Before: changed, After: "as declared"})
	}
	p.secret.written, p.secret.gap = true, plan.MissingFromSecret(p.k, connection)
	return nil
}

// replaceSecret says how it found the Secret, or nothing if it was right.
func (p *pass) replaceSecret(ctx context.Context, want *corev1.Secret) (found string, err error) {
	if p.secret.live == nil {
		p.secret.live, err = kube.Secret.Create(ctx, p.Env.Kube, want)
		return "absent", err
	}
	have := p.secret.live.Object
	sameData := maps.EqualFunc(have.Data, want.Data, bytes.Equal)
	if have.Type != want.Type || !sameData && ptr.Deref(have.Immutable, false) { // Neither can be patched.
		if err := kube.Secret.DryRun(ctx, p.Env.Kube, want); apierrors.IsInvalid(err) {
			return "", err // The one that works stays.
		}
		if err := p.secret.live.Delete(ctx); err != nil {
			return "", err
		}
		p.secret.live, err = kube.Secret.Create(ctx, p.Env.Kube, want)
		return "different", err
	}
	if sameData && metav1.IsControlledBy(have, p.k) && maps.Equal(have.Labels, want.Labels) && maps.Equal(have.Annotations, want.Annotations) {
		return "", nil
	}
	return "different", p.secret.live.Patch(ctx, func(s *corev1.Secret) {
		s.Data, s.Labels, s.Annotations, s.OwnerReferences = want.Data, want.Labels, want.Annotations, want.OwnerReferences
	})
}

// bucketName returns the name of the key's one bucket, if its template asks for it and it may know it.
func (p *pass) bucketName(ctx context.Context) (string, error) {
	entries := p.k.Spec.BucketPermissions
	if !*p.k.Template().IncludeBucketName || len(entries) != 1 || p.k.Spec.AllBuckets != nil {
		return "", nil
	}
	if entries[0].BucketRef == nil {
		return entries[0].GlobalAlias, nil
	}
	ref := entries[0].BucketRef.From(p.k.Namespace)
	if err := p.grants.Check(ctx, "", p.reference(core.KindBucket, ref)); err != nil {
		return "", transientOnly(err)
	}
	bucket, err := p.readBucket(ctx, ref)
	if bucket == nil {
		return "", err
	}
	return bucket.Alias, nil
}

// transientOnly drops an error that is an answer, and keeps one that is the lack of an answer.
func transientOnly(err error) error {
	if err != nil && fault.Of(err).Class == fault.ClassTransient {
		return err
	}
	return nil
}
