package bucket

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// locate finds the object's bucket: the one in its status, else the one that its spec adopts, else
// the one that bears its mark. Only when Garage has none of these does it make one.
func (p *pass) locate(ctx context.Context) error {
	recorded, adopted := p.b.Status.BucketID, strings.ToLower(p.b.Spec.BucketID)
	if recorded != "" && adopted != "" && recorded != adopted {
		return fault.Terminal(fault.ReasonInvalidSpec, fmt.Sprintf("spec.bucketId is %s, but this object holds bucket %s", adopted, recorded), "put it back, or make a new GarageBucket")
	}
	if recorded != "" {
		if p.b.Status.ObservedGeneration != p.b.Generation {
			p.site.Garage.InvalidateBucket(recorded)
		}
		have, err := p.site.Garage.Bucket(ctx, recorded)
		if err != nil {
			return err
		}
		if have != nil {
			return p.hold(ctx, recorded)
		}
		if err := p.mourn(ctx, recorded); err != nil {
			return err
		}
	}
	if adopted != "" {
		return p.adopt(ctx, adopted)
	}
	own, err := p.madeEarlier(ctx)
	if err != nil {
		return err
	}
	if own == "" {
		return p.create(ctx)
	}
	return p.take(ctx, own, "BucketRecovered")
}

// madeEarlier returns the id of the bucket that an earlier attempt or an earlier object of this name made.
func (p *pass) madeEarlier(ctx context.Context) (string, error) {
	owner, reserved := mark.OwnerOf(p.live.Ref()), plan.ReservationAlias(p.b)
	found, _, err := p.site.Garage.Buckets(ctx, cache.Forever, func(b *garage.ListedBucket) bool {
		return owner.Owns(b) || slices.Contains(b.GlobalAliases, reserved)
	})
	for _, bucket := range found {
		if have, err := p.site.Garage.Bucket(ctx, bucket.ID); have != nil || err != nil {
			return bucket.ID, err
		}
	}
	if err != nil {
		return "", err
	}
	return p.unfinished(ctx)
}

func (p *pass) adopt(ctx context.Context, id string) error {
	p.site.Garage.InvalidateBucket(id)
	have, err := p.site.Garage.Bucket(ctx, id)
	if err != nil {
		return err
	}
	if have == nil {
		return fault.Waiting(reason.BucketNotFound, fmt.Sprintf("spec.bucketId is %s, and Garage has no such bucket", id), "correct it; an adopted bucket is never created")
	}
	// A mark may be newer than our listing.
	found, _, err := p.site.Garage.Buckets(ctx, adoptionListAge, func(b *garage.ListedBucket) bool { return b.ID == id })
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		p.site.Garage.InvalidateLists()
		return fault.Waiting(reason.TooManyBuckets, fmt.Sprintf("Garage does not list bucket %s, so its owner cannot be checked", id), "it lists at most 10,000 buckets")
	case mark.Marked(found[0]) && !mark.InNamespace(found[0], p.b.Namespace):
		return fault.Waiting(reason.Conflict, fmt.Sprintf("spec.bucketId is %s, which belongs to another namespace", id), "ask its owner for a grant and refer to it from a key")
	}
	return p.take(ctx, id, "BucketAdopted")
}

// take starts to hold a bucket that exists.
func (p *pass) take(ctx context.Context, id, action string) error {
	if other := p.Claim(ctx, p.site, core.KindBucket, id, p.holder()); other != nil {
		return fault.Waiting(reason.Conflict, fmt.Sprintf("GarageBucket %s already holds bucket %s", other.Ref, id), inventory.RemedyHeld)
	}
	err := p.hold(ctx, id)
	if err == nil {
		err = p.dropOlderMarks(ctx)
	}
	if err != nil {
		p.have = nil // So that the status does not record it, and the next pass takes it again.
		return err
	}
	p.cause = service.CauseDeclared
	p.Record(ctx, p.live, service.Activity{Action: action, Cause: p.cause, Message: "took bucket " + id, After: id})
	return nil
}

// hold observes our bucket and keeps its mark right. One that is adopted by id gets none while its object exists.
func (p *pass) hold(ctx context.Context, id string) error {
	if err := p.live.AddFinalizer(ctx, core.FinalizerBucket); err != nil {
		return err
	}
	if err := p.observe(ctx, id); err != nil || p.listed == nil || p.b.Spec.BucketID != "" && !mark.Marked(p.listed) {
		return err
	}
	return p.ensureMark(ctx)
}

// ensureMark gives the bucket this object's mark. Where two Kubernetes clusters share it from different namespaces, the first mark stands.
func (p *pass) ensureMark(ctx context.Context) error {
	if mark.OwnerOf(p.live.Ref()).Owns(p.listed) || mark.Marked(p.listed) && !mark.InNamespace(p.listed, p.b.Namespace) {
		return nil
	}
	fresh, err := p.newMark(ctx)
	if err != nil {
		return err
	}
	return p.site.Garage.SetLocalAlias(ctx, p.have.ID, fresh, true)
}

// dropOlderMarks removes the marks of the names that held the bucket before. It runs only when the bucket
// is taken: an object in another Kubernetes cluster puts its mark back, and the two would never rest.
func (p *pass) dropOlderMarks(ctx context.Context) error {
	if p.listed == nil {
		return nil
	}
	for _, older := range mark.OfOthersInNamespace(p.listed, p.live.Ref()) {
		if err := p.site.Garage.SetLocalAlias(ctx, p.have.ID, older, false); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) newMark(ctx context.Context) (garage.LocalAlias, error) {
	standing, err := p.site.Garage.ReservedKey(ctx)
	if err != nil {
		return garage.LocalAlias{}, err
	}
	return garage.LocalAlias{AccessKeyID: standing.AccessKeyID, Alias: mark.OwnerOf(p.live.Ref()).New()}, nil
}

func (p *pass) create(ctx context.Context) error {
	alias := p.b.GlobalAlias()
	listed, _, err := p.site.Garage.Buckets(ctx, cache.Forever, func(b *garage.ListedBucket) bool { return slices.Contains(b.GlobalAliases, alias) })
	if err != nil {
		return err
	}
	if len(listed) > 0 {
		p.site.Garage.InvalidateBucket(listed[0].ID)
		if other, err := p.site.Garage.Bucket(ctx, listed[0].ID); err != nil {
			return err
		} else if other != nil && slices.Contains(other.GlobalAliases, alias) {
			return aliasTaken(alias)
		}
	}
	fresh, err := p.newMark(ctx)
	if err != nil {
		return err
	}
	if err := p.live.AddFinalizer(ctx, core.FinalizerBucket); err != nil {
		return err
	}
	created, err := p.site.Garage.CreateBucket(ctx, alias, fresh)
	if errors.Is(err, garage.ErrAliasTaken) { // The listing is new now, and may show that it is ours after all.
		return aliasTaken(alias).After(time.Second)
	}
	if err != nil {
		return err
	}
	p.Claim(ctx, p.site, core.KindBucket, created.ID, p.holder())
	p.cause = service.CauseDeclared
	p.Record(ctx, p.live, service.Activity{Action: "BucketCreated", Cause: p.cause, Message: fmt.Sprintf("created bucket %q", alias), After: created.ID})
	return p.observe(ctx, created.ID)
}

const adoptionListAge = time.Second

func aliasTaken(alias string) *fault.Fault {
	return fault.Waiting(reason.Conflict, fmt.Sprintf("the name %q belongs to another bucket in Garage", alias),
		"choose another spec.globalAlias, or adopt that bucket with spec.bucketId")
}

// mourn reports that the bucket in the status is gone, before anything takes its place.
func (p *pass) mourn(ctx context.Context, id string) error {
	message := fmt.Sprintf("bucket %s vanished from Garage, and its data is gone; restore it from a backup, then annotate this object with %s=true",
		id, core.AnnotationAcknowledgeLostBucket)
	if err := p.note(ctx, func(s *v1beta1.GarageBucketStatus) {
		*s = v1beta1.GarageBucketStatus{ObservedGeneration: s.ObservedGeneration, Conditions: s.Conditions, Phase: core.PhasePending}
		status.Set(&s.Conditions, p.b.Generation, core.ConditionBucketLost, true, reason.BucketVanished, message)
		problem.Conclude(&s.Conditions, &s.Problems, p.b.Generation, fault.Waiting(reason.BucketVanished, message, ""), "", "")
	}); err != nil {
		return err
	}
	p.Env.Log.ErrorContext(ctx, "bucket vanished from garage", "kind", core.KindBucket, "namespace", p.b.Namespace, "name", p.b.Name, "id", id)
	p.Record(ctx, p.live, service.Activity{Action: reason.BucketVanished, Cause: service.CauseDrift, Message: message, Before: id})
	return nil
}
