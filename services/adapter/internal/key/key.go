// Package key keeps each GarageKey's key, Secret and rights equal to the specs. It sets all of a
// key's rights, those that buckets declare included, so each pair of key and bucket has one writer.
package key

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Loop returns the loop over GarageKeys.
func Loop(d *inventory.Inventory) work.Loop {
	doubts := &doubts{until: map[kube.Ref]map[string]time.Time{}}
	skeleton := reconcile.Handler[v1beta1.GarageKey, *pass]{
		Client:   d.Env.Kube,
		Resource: catalog.Key,
		Missing: func(_ context.Context, ref kube.Ref) error {
			doubts.forget(ref)
			return nil
		},
		Finalizer: core.FinalizerKey,
		Finalize:  run(d, doubts, (*pass).finalize),
		Converge:  run(d, doubts, (*pass).converge),
		Report: func(ctx context.Context, _ *liveKey, p *pass, outcome error) error {
			if errors.Is(outcome, errEarly) {
				return fault.Waiting(reason.BucketNotReady, outcome.Error(), "")
			}
			return p.report(ctx, p.before, outcome)
		},
	}
	return work.Loop{
		Queue: d.KeyQueue, Workers: 6, Handle: skeleton.Handle,
		Urgent: func(ref kube.Ref) bool {
			entry := d.Keys.Get(ref)
			return entry != nil && !entry.Facts.Settled
		},
	}
}

type liveKey = kube.Live[v1beta1.GarageKey]

// pass is one look at one GarageKey.
type pass struct {
	*inventory.Inventory
	live   *kube.Live[v1beta1.GarageKey]
	k      *v1beta1.GarageKey
	grants *grant.Checker
	doubts *doubts
	site   *connection.Connection
	// before is the conditions as the pass found them.
	before []metav1.Condition
	// cause is why a setting that differs does: a Ready object's spec has not changed, so Garage has.
	cause string
	// buckets holds the GarageBuckets that were read live; nil for one that does not exist.
	buckets map[kube.Ref]*inventory.Bucket
	secret  secret

	// What the pass has learnt, for the status. have is nil until the key is known to be ours, and
	// rights until they are all set.
	have   *garage.Key
	rights *wanted
}

// errEarly ends a pass without a word, because a bucket that came with the key is about to wake it.
var errEarly = errors.New("a bucket has not had its first pass")

// run returns a function that does the work in a new pass.
func run(d *inventory.Inventory, doubts *doubts, work func(*pass, context.Context) error) func(context.Context, *liveKey) (*pass, error) {
	return func(ctx context.Context, live *liveKey) (*pass, error) {
		p := &pass{Inventory: d, live: live, k: live.Object, grants: grant.NewChecker(d.Env.Kube), doubts: doubts}
		p.before, p.cause, p.buckets = p.k.Status.Conditions, service.CauseDeclared, map[kube.Ref]*inventory.Bucket{}
		if status.IsReady(p.before, p.k.Generation) {
			p.cause = service.CauseDrift
		}
		return p, d.Connections.Classify(p.k.Cluster(), work(p, ctx))
	}
}

// converge takes away what must go whatever else is wrong, so that no fault of a tenant's making can keep access alive.
func (p *pass) converge(ctx context.Context) (err error) {
	invalid := fault.Invalid(validate.Key(p.k))
	barred := p.grants.Check(ctx, "spec.clusterRef", p.reference(core.KindCluster, p.k.Cluster()))
	if barred != nil && !fault.Is(barred, reason.ReferenceNotPermitted) {
		return barred
	}
	refused := cmp.Or(invalid, barred)
	if refused != nil && p.k.Status.AccessKeyID == "" {
		return refused
	}
	if p.site, err = p.Connections.Open(ctx, p.k.Cluster()); err != nil {
		return cmp.Or(err, refused)
	}
	if err := p.recall(ctx); err != nil {
		return err
	}
	if refused != nil {
		return cmp.Or(p.restrict(ctx, barred != nil), refused)
	}

	if p.have == nil {
		if err := p.obtain(ctx); err != nil {
			return err
		}
	}
	if err := p.live.AddFinalizer(ctx, core.FinalizerKey); err != nil {
		return err
	}
	settings := p.update(ctx, plan.Key(p.k, p.have))
	stored := p.storeSecrets(ctx)
	return cmp.Or(settings, stored, p.setRights(ctx))
}

func (p *pass) update(ctx context.Context, step *plan.KeyStep) error {
	if step == nil {
		return nil
	}
	updated, err := p.site.Garage.UpdateKey(ctx, p.have, step.Update)
	if err != nil {
		return err
	}
	p.have = updated
	p.Record(ctx, p.live, service.Activity{Action: plan.SettingsChanged, Cause: p.cause, Message: "changed key " + updated.AccessKeyID, Before: step.Before, After: step.After})
	if step.Update.Name != "" {
		p.refreshBuckets(ctx)
	}
	return nil
}

// refreshBuckets has the key's buckets read again, since their statuses name it.
func (p *pass) refreshBuckets(ctx context.Context) {
	for _, bucket := range p.have.Buckets {
		p.site.Garage.InvalidateBucket(bucket.ID)
		p.EnqueueHolders(ctx, bucket.ID)
	}
}

func (p *pass) reference(kind string, to kube.Ref) grant.Reference {
	return grant.Reference{FromKind: core.KindKey, FromNamespace: p.k.Namespace, ToKind: kind, To: to}
}

func (p *pass) holder() inventory.Holder {
	return inventory.Holder{Ref: p.live.Ref(), Cluster: p.k.Cluster()}
}
