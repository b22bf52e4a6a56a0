package key

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// finalize returns nil once the object may go.
func (p *pass) finalize(ctx context.Context) error {
	if !slices.Contains(p.k.Finalizers, core.FinalizerKey) {
		return nil
	}
	if err := p.readSecret(ctx); transientOnly(err) != nil {
		return err
	}
	what := "key " + cmp.Or(p.k.Status.AccessKeyID, p.k.DisplayName()+", if it was created,")
	var (
		gone string
		err  error
	)
	if p.site, gone, err = p.OpenForDeletion(ctx, p.k, p.k.Cluster()); p.site != nil {
		err = p.findOwn(ctx)
	}
	if p.have != nil && err == nil {
		if rival := p.OtherHolder(ctx, p.site, core.KindKey, p.have.AccessKeyID, p.holder()); rival != nil {
			return p.yield(ctx, what, rival)
		}
	}
	switch retain := p.k.Spec.DeletionPolicy == v1beta1.DeletionRetain; {
	case retain && p.site == nil:
		return p.retainUnreached(ctx, what, gone)
	case retain && err == nil:
		return p.retain(ctx, what)
	case gone != "":
		p.ReportLeft(ctx, p.live, what, gone)
		return nil
	case err != nil || p.have == nil:
		return err
	}
	return p.delete(ctx, what)
}

// delete leaves the key, without the rights that we gave, to an object that waits for it: Garage would never take it again.
func (p *pass) delete(ctx context.Context, what string) error {
	heir, err := p.heir(ctx)
	if err != nil {
		return err
	}
	if heir != nil {
		if err = p.applyRights(ctx, plan.Rights(nil, p.have, p.manages)); err == nil {
			p.ReportLeft(ctx, p.live, what, fmt.Sprintf("GarageKey %s asks for it", heir))
		}
		return err
	}
	if err := p.site.Garage.DeleteKey(ctx, p.have); err != nil {
		return err
	}
	p.refreshBuckets(ctx)
	p.Record(ctx, p.live, service.Activity{Action: "KeyDeleted", Cause: service.CauseDeleted, Message: "deleted key " + p.have.AccessKeyID, Before: p.have.AccessKeyID})
	return nil
}

// heir returns an object of the same namespace and cluster whose spec asks for this very key, as after a rename, or nil.
func (p *pass) heir(ctx context.Context) (*kube.Ref, error) {
	for _, entry := range p.Keys.Select(func(e *view.Entry[inventory.Key]) bool {
		return e.Facts.BringsCredentials && e.Facts.ID == "" && e.Namespace == p.k.Namespace && e.Facts.Cluster == p.k.Cluster()
	}) {
		live, err := catalog.Key.Get(ctx, p.Env.Kube, entry.Ref)
		if err != nil {
			return nil, err
		}
		if live == nil || live.Deleting() {
			continue
		}
		own := plan.Pair{ID: p.have.AccessKeyID, Secret: p.have.SecretAccessKey}
		var imported plan.Pair
		if live.Object.Spec.ImportKey != nil {
			if imported, err = p.importedPair(ctx, live.Object); transientOnly(err) != nil {
				return nil, err
			}
		}
		if imported == own || live.Object.Spec.KeyID == own.ID {
			return &entry.Ref, nil
		}
	}
	return nil, nil
}

// findOwn sets have to the object's key, even if the pass that made it was cut short.
func (p *pass) findOwn(ctx context.Context) error {
	if err := p.recall(ctx); err != nil {
		return err
	}
	if pair := p.storedPair(); p.have == nil && p.secret.ours && pair.ID != "" && !mark.IsKey(pair.ID) {
		have, err := p.site.Garage.KeyIfListed(ctx, pair.ID)
		if err != nil {
			return err
		}
		if have != nil && have.SecretAccessKey == pair.Secret {
			p.have = have
		}
	}
	return nil
}

// yield leaves the key to another object that holds it. One that only may, as a tenant can arrange, keeps no right of ours in another namespace.
func (p *pass) yield(ctx context.Context, what string, rival *inventory.Holder) error {
	if proven, _ := p.SameGarage(ctx, p.site, p.k.Cluster(), rival.Cluster); !proven {
		if err := p.revokeForeign(ctx); err != nil {
			return err
		}
	}
	if p.k.Spec.DeletionPolicy == v1beta1.DeletionRetain {
		p.have = nil
		return p.retain(ctx, what)
	}
	p.ReportLeft(ctx, p.live, what, fmt.Sprintf("GarageKey %s may hold it too", rival.Ref))
	return nil
}

// retainUnreached does not wait for Garage, since Retain is the way out when that is down, unless another namespace would pay for it.
func (p *pass) retainUnreached(ctx context.Context, what, gone string) error {
	foreign := p.foreignBucket()
	switch {
	case foreign != nil && gone != "":
		p.ReportLeft(ctx, p.live, fmt.Sprintf("the access of %s to GarageBucket %s", what, foreign), gone)
	case foreign != nil:
		return fault.Waiting(reason.ClusterNotReady, fmt.Sprintf("the key's rights on GarageBucket %s must go first, and GarageCluster %s cannot be reached", foreign, p.k.Cluster()),
			"repair the cluster, or delete it").For(core.KindCluster, p.k.Cluster()).After(connection.RetryEvery)
	}
	return p.retain(ctx, what)
}

// foreignBucket returns a GarageBucket of another namespace on which the status records a right of our giving, or nil.
func (p *pass) foreignBucket() *kube.Ref {
	ids := slices.Clone(p.k.Status.ManagedBucketGrants)
	for _, permission := range p.k.Status.EffectivePermissions {
		ids = append(ids, permission.BucketID)
	}
	for _, id := range ids {
		for _, holder := range p.BucketsWith.Get(id) {
			if holder.Namespace != p.k.Namespace {
				return &holder.Ref
			}
		}
	}
	return nil
}

// revokeForeign takes away the rights on other namespaces' buckets, since no grant could once the object has gone.
func (p *pass) revokeForeign(ctx context.Context) error {
	var steps []plan.RightsStep
	for _, step := range plan.Rights(nil, p.have, p.manages) {
		listed, err := p.listed(ctx, step.BucketID)
		if err != nil {
			return err
		}
		if listed == nil {
			continue
		}
		if manager := p.ManagingBucket(ctx, p.site, p.k.Cluster(), listed); manager != nil && manager.Namespace != p.k.Namespace {
			steps = append(steps, step)
		}
	}
	return p.applyRights(ctx, steps)
}

// rewriteSecret brings back a Secret that deletion in the foreground has taken first.
func (p *pass) rewriteSecret(ctx context.Context) error {
	if !p.secret.read || p.secret.live != nil || p.k.Status.SecretRef == nil {
		return nil
	}
	p.cause = service.CauseDeleted
	err := p.writeSecret(ctx, plan.Pair{ID: p.have.AccessKeyID, Secret: p.have.SecretAccessKey})
	if p.secret.ours = err == nil; apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return transientOnly(err)
}

// retain leaves the key and its Secret.
func (p *pass) retain(ctx context.Context, what string) error {
	if p.have != nil {
		if err := cmp.Or(p.revokeForeign(ctx), p.rewriteSecret(ctx)); err != nil {
			return err
		}
	}
	if p.secret.ours {
		if err := p.secret.live.Patch(ctx, func(s *corev1.Secret) {
			s.OwnerReferences = nil
			metav1.SetMetaDataAnnotation(&s.ObjectMeta, core.AnnotationRetainedFrom, p.k.Name)
		}); err != nil {
			return err
		}
	}
	p.Record(ctx, p.live, service.Activity{Action: "KeyRetained", Cause: service.CauseDeleted, Message: what + " stays in Garage, as spec.deletionPolicy asks"})
	return nil
}
