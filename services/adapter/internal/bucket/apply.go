package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// apply plans and acts until a fresh plan is empty. A name that is taken holds up no other step.
func (p *pass) apply(ctx context.Context) error {
	for range 3 {
		steps := plan.Bucket(p.b, p.have, p.keys.aliases, p.localAliases())
		if len(steps) == 0 {
			return nil
		}
		var taken error
		for _, step := range steps {
			switch err := p.step(ctx, step); {
			case errors.Is(err, garage.ErrAliasTaken) && step.Action == plan.GlobalAliasAdded:
				taken = aliasTaken(step.Alias.Alias)
			case errors.Is(err, garage.ErrAliasTaken):
				taken = fault.Waiting(reason.Conflict, fmt.Sprintf("key %s already calls another bucket %q", step.Alias.AccessKeyID, step.Alias.Alias),
					"choose another name in spec.localAliases")
			case err != nil:
				return err
			default:
				p.Record(ctx, p.live, service.Activity{Action: step.Action, Cause: p.causeOf(step), Message: "changed bucket " + p.have.ID, Before: step.Before, After: step.After})
			}
		}
		if err := p.observe(ctx, p.have.ID); err != nil || taken != nil {
			return cmp.Or(err, taken)
		}
	}
	return errors.New("the bucket still differs from its spec after it was changed; something else may be changing it too")
}

// causeOf allows for local aliases, which follow their keys as well as the spec.
func (p *pass) causeOf(step plan.BucketStep) string {
	if step.Alias.AccessKeyID != "" && !slices.ContainsFunc(p.b.Status.LocalAliases, records(step.Alias)) || step.Action == plan.LocalAliasRemoved {
		return service.CauseDeclared
	}
	return p.cause
}

func records(alias garage.LocalAlias) func(v1beta1.LocalAliasStatus) bool {
	return func(s v1beta1.LocalAliasStatus) bool { return s.KeyID == alias.AccessKeyID && s.Alias == alias.Alias }
}

func (p *pass) step(ctx context.Context, step plan.BucketStep) error {
	g, id := p.site.Garage, p.have.ID
	switch step.Action {
	case plan.GlobalAliasAdded:
		if err := p.note(ctx, func(s *v1beta1.GarageBucketStatus) { plan.RecordRename(s, p.b, p.have) }); err != nil {
			return err
		}
		return g.SetGlobalAlias(ctx, id, step.Alias.Alias, true)
	case plan.GlobalAliasRemoved:
		return g.SetGlobalAlias(ctx, id, step.Alias.Alias, false)
	case plan.LocalAliasAdded:
		if err := p.note(ctx, func(s *v1beta1.GarageBucketStatus) {
			if !slices.ContainsFunc(s.ManagedLocalAliases, records(step.Alias)) {
				s.ManagedLocalAliases = append(s.ManagedLocalAliases, p.aliasStatus(step.Alias))
			}
		}); err != nil {
			return err
		}
		return g.SetLocalAlias(ctx, id, step.Alias, true)
	case plan.LocalAliasRemoved:
		return g.SetLocalAlias(ctx, id, step.Alias, false)
	}
	return g.UpdateBucket(ctx, id, step.Update)
}

// localAliases returns all that the bucket has. Past the end of Garage's listing, only those of keys with rights show.
func (p *pass) localAliases() (aliases []garage.LocalAlias) {
	if p.listed != nil {
		return p.listed.LocalAliases
	}
	for _, key := range p.have.Keys {
		for _, alias := range key.LocalAliases {
			aliases = append(aliases, garage.LocalAlias{AccessKeyID: key.AccessKeyID, Alias: alias})
		}
	}
	return aliases
}

// serveRequests does what annotations ask for, and removes them.
func (p *pass) serveRequests(ctx context.Context) error {
	var served []string
	if p.b.Annotations[core.AnnotationCleanupMPU] == "true" {
		age, err := time.ParseDuration(p.b.Annotations[core.AnnotationCleanupMPUOlderThan])
		if err != nil || age < 0 {
			age = 24 * time.Hour
		}
		aborted, err := p.site.Garage.AbortUploads(ctx, p.have.ID, age)
		if err == nil {
			err = p.observe(ctx, p.have.ID)
		}
		if err != nil {
			return err
		}
		p.Record(ctx, p.live, service.Activity{Action: "UploadsAborted", Cause: service.CauseRequested, Message: fmt.Sprintf("aborted %d unfinished uploads older than %s", aborted, age)})
		served = append(served, core.AnnotationCleanupMPU, core.AnnotationCleanupMPUOlderThan)
	}
	if p.b.Annotations[core.AnnotationAcknowledgeLostBucket] == "true" {
		if err := p.note(ctx, func(s *v1beta1.GarageBucketStatus) {
			meta.RemoveStatusCondition(&s.Conditions, core.ConditionBucketLost)
		}); err != nil {
			return err
		}
		served = append(served, core.AnnotationAcknowledgeLostBucket)
	}
	if !slices.Contains(p.have.GlobalAliases, plan.ReservationAlias(p.b)) {
		served = append(served, core.AnnotationBucketReservationAlias)
	}
	return p.live.Patch(ctx, func(b *v1beta1.GarageBucket) {
		for _, name := range served {
			delete(b.Annotations, name)
		}
	})
}
