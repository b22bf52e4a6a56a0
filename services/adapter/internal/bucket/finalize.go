package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// finalize returns nil once the object may go. It never deletes an object from a bucket.
func (p *pass) finalize(ctx context.Context) error {
	if !slices.Contains(p.b.Finalizers, core.FinalizerBucket) {
		return nil
	}
	id := p.b.Status.BucketID
	what := fmt.Sprintf("bucket %q (%s)", cmp.Or(p.b.Status.GlobalAlias, p.b.GlobalAlias()), cmp.Or(id, "if it was created"))
	retain := p.b.Spec.DeletionPolicy == v1beta1.DeletionRetain
	var (
		gone string
		err  error
	)
	p.site, gone, err = p.OpenForDeletion(ctx, p.b, p.b.Cluster())
	switch {
	case retain && p.site == nil && p.b.Spec.BucketID != "" && gone == "":
		p.ReportLeft(ctx, p.live, what, "it is retained, but Garage could not be reached to mark it, so any namespace that may use the cluster can now reach it")
		return nil
	case retain && p.site == nil: // Retain is the way out when Garage is down, so it cannot wait for it.
		p.recordRetained(ctx, what)
		return nil
	case gone != "":
		p.ReportLeft(ctx, p.live, what, gone)
		return nil
	case err != nil:
		return err
	}

	if id == "" && p.b.Spec.BucketID == "" { // A create may have been cut short.
		if id, err = p.madeEarlier(ctx); err != nil {
			return err
		}
	}
	if id == "" {
		return nil
	}
	if rival := p.OtherHolder(ctx, p.site, core.KindBucket, id, p.holder()); rival != nil {
		p.ReportLeft(ctx, p.live, what, fmt.Sprintf("GarageBucket %s may hold it too", rival.Ref))
		return nil
	}
	p.site.Garage.InvalidateBucket(id)
	if have, err := p.site.Garage.Bucket(ctx, id); err != nil || have == nil {
		return err
	}
	if err := p.observe(ctx, id); err != nil {
		return err
	}
	if retain {
		err = p.leave(ctx)
		if err == nil {
			p.recordRetained(ctx, what)
		}
		return err
	}
	return p.delete(ctx, what)
}

func (p *pass) delete(ctx context.Context, what string) error {
	err := garage.ErrBucketNotEmpty
	if p.have.Objects == 0 { // Garage checks too, since the count lags.
		err = p.site.Garage.DeleteBucket(ctx, p.have)
	}
	if err == nil {
		p.Record(ctx, p.live, service.Activity{Action: "BucketDeleted", Cause: service.CauseDeleted, Message: "deleted " + what, Before: p.have.ID})
	}
	if !errors.Is(err, garage.ErrBucketNotEmpty) {
		return err
	}
	terminating, err := p.Terminating(ctx, p.b.Namespace)
	if err != nil {
		return err
	}
	if terminating { // Its keys are going too, so nobody is left to empty it.
		if err = p.leave(ctx); err == nil {
			p.ReportLeft(ctx, p.live, what, "it holds objects and its namespace is being deleted")
		}
		return err
	}
	waited := time.Since(p.b.DeletionTimestamp.Time)
	return fault.Waiting(reason.BucketNotEmpty, what+" still holds objects", "empty it, or set spec.deletionPolicy to Retain").After(min(time.Second+waited/2, 5*time.Minute))
}

// leave readies a bucket to stay without its object: marked, and closed to the reserved key.
func (p *pass) leave(ctx context.Context) error {
	if _, err := p.enterS3(ctx, v1beta1.Access{}); err != nil || p.listed == nil {
		return err
	}
	return p.ensureMark(ctx)
}

func (p *pass) recordRetained(ctx context.Context, what string) {
	p.Record(ctx, p.live, service.Activity{Action: "BucketRetained", Cause: service.CauseDeleted, Message: what + " stays in Garage, as spec.deletionPolicy asks"})
}
