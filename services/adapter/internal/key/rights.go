package key

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// stepsPerPass keeps a key that is given thousands of buckets from holding a worker.
const stepsPerPass = 100

// setRights makes the key's rights exactly those declared, on every bucket that is or was declared.
func (p *pass) setRights(ctx context.Context) error {
	w, steps, err := p.planRights(ctx)
	if err != nil {
		return err
	}
	read := p.k.ResourceVersion
	if slices.ContainsFunc(steps, func(s plan.RightsStep) bool { return s.Allow().Any() }) {
		// Ahead of the calls, so that no crash can leave a right that no status records.
		if err := p.live.PatchStatus(ctx, func(k *v1beta1.GarageKey) {
			k.Status.KeyID, k.Status.AccessKeyID = p.have.AccessKeyID, p.have.AccessKeyID
			k.Status.ClusterWide = k.Status.ClusterWide || k.Spec.AllBuckets != nil
			k.Status.ManagedBucketGrants = union(k.Status.ManagedBucketGrants, w.named())
		}); err != nil {
			return err
		}
	}
	// The buckets were read after the key, and a right may have moved from one to the other in between. A write has checked already.
	if len(steps) > 0 && p.k.ResourceVersion == read {
		if err := p.live.CheckUnedited(ctx); err != nil {
			return err
		}
	}
	if err := p.applyRights(ctx, steps[:min(len(steps), stepsPerPass)]); err != nil {
		return err
	}
	if len(steps) > stepsPerPass {
		return fault.Waiting(reason.BucketNotReady, "rights on many buckets are being set", "").After(time.Millisecond)
	}
	p.rights = w
	return w.waiting
}

// planRights plans from the view, and plans again after reading live every bucket that the plan rests on.
func (p *pass) planRights(ctx context.Context) (*wanted, []plan.RightsStep, error) {
	for {
		w, err := p.want(ctx)
		if err != nil {
			return nil, nil, err
		}
		steps := plan.Rights(w.access, p.have, p.manages)
		slices.SortStableFunc(steps, func(a, b plan.RightsStep) int { return denies(b) - denies(a) })
		known := len(p.buckets)
		if err := p.confirm(ctx, steps[:min(len(steps), stepsPerPass)]); err != nil || len(p.buckets) == known {
			return w, steps, err
		}
	}
}

// denies puts revocations first.
func denies(step plan.RightsStep) int {
	if step.Deny().Any() {
		return 1
	}
	return 0
}

// manages reports whether rights on a bucket are ours to take away. Others' are left alone.
func (p *pass) manages(bucketID string) bool {
	return p.k.Status.ClusterWide || p.k.Spec.AllBuckets != nil || slices.Contains(p.k.Status.ManagedBucketGrants, bucketID) ||
		slices.ContainsFunc(p.BucketsWith.Get(bucketID), func(b *view.Entry[inventory.Bucket]) bool {
			return b.Facts.Cluster == p.k.Cluster() && slices.Contains(b.Facts.ManagedKeys, p.have.AccessKeyID)
		})
}

// applyRights adds before it takes away, and never touches a right that stays.
func (p *pass) applyRights(ctx context.Context, steps []plan.RightsStep) error {
	g, id := p.site.Garage, p.have.AccessKeyID
	for _, step := range steps {
		var err error
		if step.Allow().Any() {
			if err = g.SetRights(ctx, step.BucketID, id, garage.Permissions(step.Allow()), true); err != nil && !errors.Is(err, garage.ErrNotFound) {
				p.doubts.add(p.live.Ref(), step.BucketID)
			}
		}
		if step.Deny().Any() && err == nil {
			err = g.SetRights(ctx, step.BucketID, id, garage.Permissions(step.Deny()), false)
		}
		if errors.Is(err, garage.ErrNotFound) && !step.Want.Any() {
			continue // The bucket has gone, and the rights with it.
		}
		if err != nil {
			return err
		}
		p.EnqueueHolders(ctx, step.BucketID)
		p.Record(ctx, p.live, service.Activity{
			Action: "RightsChanged", Cause: p.causeOf(step), Message: fmt.Sprintf("set the rights of key %s on bucket %s", id, step.BucketID),
			Before: plan.RightsText(step.Have), After: plan.RightsText(step.Want),
		})
	}
	have, err := g.Key(ctx, id)
	if have == nil {
		return cmp.Or(err, errors.New("the key was deleted from Garage during this pass"))
	}
	p.have = have
	return nil
}

// causeOf tells drift from a changed declaration, which may be a bucket's or a grant's.
func (p *pass) causeOf(step plan.RightsStep) string {
	if slices.ContainsFunc(p.k.Status.EffectivePermissions, func(e v1beta1.EffectivePermission) bool {
		return e.BucketID == step.BucketID && e.Access == step.Want
	}) {
		return p.cause
	}
	return service.CauseDeclared
}

// restrict only takes away: everything that we gave if the key has lost its cluster, and otherwise what is no longer declared or allowed.
func (p *pass) restrict(ctx context.Context, barred bool) (err error) {
	if p.have == nil {
		return nil
	}
	p.cause = service.CauseDeclared
	steps := plan.Rights(nil, p.have, p.manages)
	if !barred {
		if _, steps, err = p.planRights(ctx); err != nil {
			return err
		}
	}
	for i, step := range steps {
		steps[i].Want = plan.Without(step.Have, step.Deny())
	}
	if err := p.applyRights(ctx, slices.DeleteFunc(steps, func(s plan.RightsStep) bool { return s.Have == s.Want })); err != nil || !barred {
		return err
	}
	p.rights = newWanted()
	if !p.have.Permissions.CreateBucket {
		return nil
	}
	return p.update(ctx, &plan.KeyStep{Update: garage.KeyUpdate{Deny: &p.have.Permissions}, Before: "createBucket true", After: "createBucket false"})
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// named returns the buckets that are declared one by one, and not only through allBuckets.
func (w *wanted) named() (ids []string) {
	for id, sources := range w.sources {
		if slices.ContainsFunc(sources, func(source string) bool { return source != sourceAllBuckets }) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
