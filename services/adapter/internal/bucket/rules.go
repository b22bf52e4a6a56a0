package bucket

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/s3"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// verdict is how one set of rules fared. A failure goes in its own condition, and leaves Ready alone.
type verdict struct{ err error }

// ruleNames gives each condition's entry in status.managedRules.
var ruleNames = map[string]string{core.ConditionLifecycleConfigured: "lifecycle", core.ConditionCORSConfigured: "cors"}

// setByUs reports whether the rules in Garage are this object's to remove. garage-operator recorded that only by listing them.
func setByUs(s *v1beta1.GarageBucketStatus, condition string) bool {
	return slices.Contains(s.ManagedRules, ruleNames[condition]) || condition == core.ConditionLifecycleConfigured && len(s.LifecycleRules) > 0
}

func recordRules(s *v1beta1.GarageBucketStatus, condition string, ours bool) {
	if s.ManagedRules = slices.DeleteFunc(s.ManagedRules, func(name string) bool { return name == ruleNames[condition] }); ours {
		s.ManagedRules = slices.Sorted(slices.Values(append(s.ManagedRules, ruleNames[condition])))
	}
}

// applyRules sets the lifecycle and CORS rules, through S3 with the reserved key. Those that others set are left alone.
func (p *pass) applyRules(ctx context.Context) error {
	spec := p.b.Spec
	lifecycle := spec.Lifecycle != nil || setByUs(&p.b.Status, core.ConditionLifecycleConfigured)
	cors := spec.CORS != nil || setByUs(&p.b.Status, core.ConditionCORSConfigured)
	client, err := p.enterS3(ctx, v1beta1.Access{Read: lifecycle, Write: lifecycle, Owner: cors})
	if err != nil && !fault.Is(err, reason.S3Unavailable) {
		return err
	}
	if lifecycle {
		if p.lifecycle = (&verdict{err}); err == nil {
			p.lifecycle.err = setRules(ctx, p, client, s3.Lifecycle, core.ConditionLifecycleConfigured, "LifecycleChanged", s3.LifecycleRules(spec.Lifecycle))
		}
	}
	if cors {
		if p.cors = (&verdict{err}); err == nil {
			p.cors.err = setRules(ctx, p, client, s3.CORS, core.ConditionCORSConfigured, "CORSChanged", s3.CORSRules(spec.CORS))
		}
	}
	for _, v := range []*verdict{p.lifecycle, p.cors} {
		if v != nil && !status.Reportable(v.err) {
			return v.err
		}
		if v != nil && fault.Is(v.err, reason.S3Unavailable) {
			p.BucketQueue.After(p.live.Ref(), 10*time.Second)
		}
	}
	if lifecycle && spec.Lifecycle == nil && p.lifecycle.err == nil || cors && spec.CORS == nil && p.cors.err == nil {
		p.BucketQueue.Add(ctx, p.live.Ref()) // To give up the rights that are no longer needed.
	}
	return nil
}

// enterS3 gives the reserved key exactly the rights that are needed on the bucket, which for most buckets is none.
func (p *pass) enterS3(ctx context.Context, need v1beta1.Access) (s3.Client, error) {
	for _, key := range p.have.Keys {
		if extra := plan.Without(v1beta1.Access(key.Permissions), need); mark.IsKey(key.AccessKeyID) && extra.Any() {
			if err := p.site.Garage.SetRights(ctx, p.have.ID, key.AccessKeyID, garage.Permissions(extra), false); err != nil {
				return s3.Client{}, err
			}
		}
	}
	if !need.Any() {
		return s3.Client{}, nil
	}
	if p.site.S3.Direct == "" {
		return s3.Client{}, fault.Waiting(reason.S3Unavailable, "these rules are set through S3, and the adapter has found no endpoint that answers",
			fmt.Sprintf("set spec.connectTo.s3Endpoint on GarageCluster %s", p.b.Cluster()))
	}
	standing, err := p.site.Garage.ReservedKey(ctx)
	if err != nil {
		return s3.Client{}, err
	}
	if plan.Without(need, rightsOf(p.have, standing.AccessKeyID)).Any() {
		err = p.site.Garage.SetRights(ctx, p.have.ID, standing.AccessKeyID, garage.Permissions(need), true)
	}
	return s3.Client{HTTP: p.Connections.HTTP, Endpoint: p.site.S3.Direct, Region: p.site.S3.Region, AccessKeyID: standing.AccessKeyID, Secret: standing.SecretAccessKey}, err
}

func setRules[R s3.Rule](ctx context.Context, p *pass, client s3.Client, setting s3.Setting, condition, action string, want []R) error {
	id := p.have.ID
	have, err := s3.Get[R](ctx, client, setting, id)
	for attempt := 0; errors.Is(err, s3.ErrDenied) && attempt < 5 && service.Sleep(ctx, 100*time.Millisecond); attempt++ {
		have, err = s3.Get[R](ctx, client, setting, id)
	}
	if err != nil {
		return fault.Transient(reason.S3Unavailable, err)
	}
	before, after := s3.Text(setting, have), s3.Text(setting, want)
	if before == after {
		return nil
	}
	cause := service.CauseDeclared
	if c := meta.FindStatusCondition(p.b.Status.Conditions, condition); c == nil || !setByUs(&p.b.Status, condition) {
		if err := p.note(ctx, func(s *v1beta1.GarageBucketStatus) {
			recordRules(s, condition, true)
			status.Set(&s.Conditions, p.b.Generation, condition, false, reason.Applying, "the rules are being set")
		}); err != nil {
			return err
		}
	} else if c.Reason == reason.Applied && c.ObservedGeneration == p.b.Generation {
		cause = service.CauseDrift
	}
	put := func(rules []R) error {
		return p.site.Garage.ThroughS3(func() error { return s3.Put(ctx, client, setting, id, rules) })
	}
	if err = put(want); err == nil {
		have, err = s3.Get[R](ctx, client, setting, id)
	}
	if err != nil {
		return fault.Transient(reason.S3Unavailable, err)
	}
	if kept := s3.Text(setting, have); kept != after { // A rule that lost its filter would expire everything.
		if err := put(nil); err != nil {
			return fault.Transient(reason.S3Unavailable, fmt.Errorf("Garage changed the rules to %s, and removing them failed: %w", kept, err)) //nolint:staticcheck // A name.
		}
		return fault.Terminal(reason.RulesNotKept, fmt.Sprintf("Garage changed the rules to %s, so they were all removed", kept), "correct the rule that differs")
	}
	p.Record(ctx, p.live, service.Activity{Action: action, Cause: cause, Message: "changed bucket " + id, Before: before, After: after})
	return nil
}
