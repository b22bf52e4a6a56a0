package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// layoutWriter takes the steps that change the layout.
type layoutWriter struct {
	snapshot
	env    *service.Env
	live   *liveCluster
	memory *memory
}

// whileLocked runs write while no other cluster writes this Garage's layout, provided that the layout is still the one
// that the step was planned on. If it is not, the next look will plan again.
func (w layoutWriter) whileLocked(
	ctx context.Context, seen nodemodel.LayoutSeen, write func(context.Context) error,
) error {
	unlock, err := w.resolver.LockLayout(ctx, w.Cluster, w.lead, w.Status)
	if err != nil {
		return err
	}
	defer unlock()
	w.memory.forgetLayout()

	have, err := w.lead.Layout(ctx)
	if err != nil || !seen.Matches(have) {
		return connection.ExplainForNodes(err)
	}
	return write(ctx)
}

func (w layoutWriter) revert(ctx context.Context) error {
	_, err := w.lead.RevertLayout(ctx)
	return connection.ExplainForNodes(err)
}

func (w layoutWriter) forgetStaged(ctx context.Context) error {
	return w.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.OwnStagedChanges = nil })
}

func (w layoutWriter) change(ctx context.Context, step nodemodel.ChangeLayout) error {
	if err := w.recordIntent(ctx, step); err != nil {
		return err
	}
	staged, err := w.lead.StageLayout(ctx, step.Change.Roles, step.Change.Parameters)
	switch {
	case errors.Is(err, garage.ErrInvalid):
		return w.takeBack(ctx, step, err)
	case err != nil:
		return connection.ExplainForNodes(err)
	case staged.Version != step.Seen.Version:
		return errors.New("the layout changed while the next one was being staged")
	}
	if foreign := foreignTo(step, staged); !foreign.Empty() {
		return nodemodel.ForeignStaging(foreign)
	}
	if step.StageOnly {
		return nil
	}

	applied, err := w.lead.ApplyLayout(ctx, staged.Version+1)
	failure, answered := errors.AsType[*garage.Error](err)
	if answered && failure.Code == "InternalError" && !errors.Is(err, garage.ErrLayoutStale) {
		return w.takeBack(ctx, step, err)
	}
	if err != nil {
		return connection.ExplainForNodes(err)
	}
	w.env.Record(ctx, w.live, service.Activity{
		Action: "LayoutApplied", Cause: service.CauseDeclared,
		Message: fmt.Sprintf("layout version %d: %s", applied.Version, layout.Staged(staged)),
	})
	return w.forgetStaged(ctx)
}

// foreignTo returns what is staged in a layout and is no part of a step.
func foreignTo(step nodemodel.ChangeLayout, have *layout.Layout) layout.Change {
	return layout.Staged(have).Except(slices.Concat(step.Change.Digests(), step.Offered.Digests()))
}

func (w layoutWriter) recordIntent(ctx context.Context, step nodemodel.ChangeLayout) error {
	if !step.BeginsDrain {
		return w.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.OwnStagedChanges = step.Change.Digests() })
	}
	return w.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) {
		c.Status.OwnStagedChanges = step.Change.Digests()
		c.Status.StorageDrain.LayoutVersion = step.Seen.Version + 1
	})
}

// takeBack undoes a change that Garage will not have, and keeps its answer so as not to ask again.
func (w layoutWriter) takeBack(ctx context.Context, step nodemodel.ChangeLayout, answer error) error {
	have, err := w.lead.Layout(ctx)
	if err != nil {
		return connection.ExplainForNodes(err)
	}
	if have.Version != step.Seen.Version {
		return answer // It may have been applied after all.
	}
	if foreign := foreignTo(step, have); !foreign.Empty() {
		return nodemodel.ForeignStaging(foreign)
	}
	if err := w.revert(ctx); err != nil {
		return err
	}
	err = w.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) {
		c.Status.OwnStagedChanges = nil
		if step.BeginsDrain && c.Status.StorageDrain != nil {
			c.Status.StorageDrain.LayoutVersion = 0
		}
	})
	if err != nil {
		return err
	}

	refused := nodemodel.RefusedChange{Attempt: step.Attempt}
	switch {
	case errors.Is(answer, garage.ErrTooFewZones):
		refused.Answer = fault.Waiting(reason.TooFewZones, answer.Error(),
			"add storage nodes in another zone, lower spec.replication.zoneRedundancyMinZones, "+
				"or put gateways in a zone that has storage nodes")
	case errors.Is(answer, garage.ErrTooFewNodes):
		refused.Answer = fault.Waiting(reason.TooFewNodes, answer.Error(), "add nodes")
	default:
		return fault.Transient(reason.LayoutRefused, answer)
	}
	w.memory.refused = refused
	return refused.Answer
}

func (w layoutWriter) skipDeadNodes(ctx context.Context, version int64) error {
	w.memory.forgetLayout()
	err := w.lead.SkipDeadNodes(ctx, version, false)
	if err != nil && !errors.Is(err, garage.ErrInvalid) {
		return connection.ExplainForNodes(err)
	}
	w.env.Record(ctx, w.live, service.Activity{
		Action: "DeadNodesSkipped", Cause: service.CauseDeclared,
		Message: fmt.Sprintf("layout version %d no longer waits for stopped gateways and lost nodes", version),
	})
	return nil
}
