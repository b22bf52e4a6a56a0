// Package bucket keeps each GarageBucket's bucket equal to its spec. Rights on it are package key's to set.
package bucket

import (
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

type handler struct {
	*inventory.Inventory
	// usageWritten holds when each bucket's usage last changed its status.
	usageWritten sync.Map
}

// Loop returns the loop over GarageBuckets.
func Loop(d *inventory.Inventory) work.Loop {
	h := &handler{Inventory: d}
	skeleton := reconcile.Handler[v1beta1.GarageBucket, *pass]{
		Client:   d.Env.Kube,
		Resource: catalog.Bucket,
		Missing: func(_ context.Context, ref kube.Ref) error {
			h.usageWritten.Delete(ref)
			return nil
		},
		Finalizer: core.FinalizerBucket,
		Finalize:  h.run((*pass).finalize),
		Converge:  h.run((*pass).converge),
		Report: func(ctx context.Context, _ *liveBucket, p *pass, outcome error) error {
			return p.report(ctx, p.before, outcome)
		},
	}
	return work.Loop{Queue: d.BucketQueue, Workers: 6, Handle: skeleton.Handle, Urgent: func(ref kube.Ref) bool {
		entry := d.Buckets.Get(ref)
		return entry != nil && !entry.Facts.Settled
	}}
}

type liveBucket = kube.Live[v1beta1.GarageBucket]

// pass is one look at one GarageBucket.
type pass struct {
	*handler
	live   *kube.Live[v1beta1.GarageBucket]
	b      *v1beta1.GarageBucket
	grants *grant.Checker
	site   *connection.Connection
	// before is the conditions as the pass found them.
	before []metav1.Condition
	// cause is why anything that differs does: a Ready object's spec has not changed, so Garage has.
	cause string

	// What the pass has learnt, for the status. have and listed are nil until the bucket is known to be ours.
	have      *garage.Bucket
	listed    *garage.ListedBucket
	keys      *namedKeys
	lifecycle *verdict
	cors      *verdict
}

// run returns a function that does the work in a new pass.
func (h *handler) run(work func(*pass, context.Context) error) func(context.Context, *liveBucket) (*pass, error) {
	return func(ctx context.Context, live *liveBucket) (*pass, error) {
		p := &pass{handler: h, live: live, b: live.Object, grants: grant.NewChecker(h.Env.Kube)}
		p.before, p.cause = p.b.Status.Conditions, service.CauseDeclared
		if status.IsReady(p.before, p.b.Generation) {
			p.cause = service.CauseDrift
		}
		return p, h.Connections.Classify(p.b.Cluster(), work(p, ctx))
	}
}

func (p *pass) converge(ctx context.Context) (err error) {
	// garage-operator's reference would have the bucket deleted along with its cluster.
	if err := p.live.Patch(ctx, func(b *v1beta1.GarageBucket) {
		b.OwnerReferences = slices.DeleteFunc(b.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == core.KindCluster })
	}); err != nil {
		return err
	}
	if err := fault.Invalid(validate.Bucket(p.b)); err != nil {
		return err
	}
	if err := p.grants.Check(ctx, "spec.clusterRef", p.reference(core.KindCluster, p.b.Cluster())); err != nil {
		return err
	}
	if p.site, err = p.Connections.Open(ctx, p.b.Cluster()); err != nil {
		return err
	}
	if err := p.locate(ctx); err != nil {
		return err
	}
	if p.keys, err = p.readKeys(ctx); err != nil {
		return err
	}
	applied := p.apply(ctx)
	if err := errors.Join(p.applyRules(ctx), p.serveRequests(ctx)); err != nil {
		return err
	}
	if applied != nil {
		return applied
	}
	return p.keys.unmet(p.have)
}

func (p *pass) reference(kind string, to kube.Ref) grant.Reference {
	return grant.Reference{FromKind: core.KindBucket, FromNamespace: p.b.Namespace, ToKind: kind, To: to}
}

func (p *pass) holder() inventory.Holder {
	return inventory.Holder{Ref: p.live.Ref(), Cluster: p.b.Cluster()}
}

// observe reads our bucket, which after a write of ours costs no call.
func (p *pass) observe(ctx context.Context, id string) error {
	have, err := p.site.Garage.Bucket(ctx, id)
	if err != nil {
		return err
	}
	if have == nil {
		return errors.New("the bucket was deleted from Garage during this pass")
	}
	listed, err := p.site.Garage.Listed(ctx, id)
	if err == nil {
		p.have, p.listed = have, listed
	}
	return err
}

// note writes to the status ahead of a step, so that a crash cannot leave something in Garage that no status records.
func (p *pass) note(ctx context.Context, edit func(*v1beta1.GarageBucketStatus)) error {
	return p.live.PatchStatus(ctx, func(b *v1beta1.GarageBucket) {
		if p.have != nil {
			b.Status.BucketID = p.have.ID
		}
		edit(&b.Status)
	})
}
