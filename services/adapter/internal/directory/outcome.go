package directory

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// needsSomeone lists the waiting reasons that mere order of arrival does not explain.
var needsSomeone = map[string]bool{reason.Conflict: true, reason.OtherGarage: true, reason.ReferenceNotPermitted: true, reason.TokenRefused: true}

// Phase returns the phase for an outcome.
func Phase(outcome error, deleting bool) core.Phase {
	switch {
	case deleting:
		return core.PhaseDeleting
	case outcome == nil:
		return core.PhaseReady
	case fault.Of(outcome).Class == fault.ClassTerminal || needsSomeone[fault.Of(outcome).Reason]:
		return core.PhaseFailed
	}
	return core.PhasePending
}

// WarnIfStuck makes an Event when an object newly needs a person.
func (d *Directory) WarnIfStuck(ctx context.Context, about service.Object, before, after []metav1.Condition, phase core.Phase) {
	if phase != core.PhasePending && meta.IsStatusConditionFalse(after, status.Ready) {
		d.Env.WarnOnChange(ctx, about, before, after, status.Ready, metav1.ConditionFalse)
	}
}

// How long a deletion waits for a token Secret to come back, and for a Garage when that holds up a namespace.
const (
	secretPatience = 2 * time.Minute
	garagePatience = 5 * time.Minute
)

// Reach returns the site for a deletion. If the Garage is out of reach for good, it returns why in
// place of an error, and the caller lets go.
func (d *Directory) Reach(ctx context.Context, deleting metav1.Object, cluster kube.Ref) (s *connection.Connection, gone string, err error) {
	if s, err = d.Connections.Open(ctx, cluster); err == nil {
		return s, "", nil
	}
	live, readErr := catalog.Cluster.Get(ctx, d.Env.Kube, cluster)
	if readErr != nil {
		return nil, "", readErr
	}
	if live == nil || live.Deleting() {
		return nil, fmt.Sprintf("GarageCluster %s is gone", cluster), nil
	}
	terminating, readErr := d.Terminating(ctx, deleting.GetNamespace())
	if readErr != nil {
		return nil, "", readErr
	}
	_, unresolved := d.Connections.Resolve(ctx, live.Object)
	if gone = (outage{err, unresolved, terminating, time.Since(deleting.GetDeletionTimestamp().Time)}).final(); gone != "" {
		return nil, gone, nil
	}
	if fault.Of(err).Class == fault.ClassWaiting {
		err = fault.Waiting(fault.Of(err).Reason, err.Error(), "or set spec.deletionPolicy to Retain").
			For(core.KindCluster, cluster).After(15 * time.Second)
	}
	return nil, "", err
}

// outage is what a deletion knows of a Garage that it cannot reach.
type outage struct {
	// unopened is why its site cannot be opened, and unresolved why its address or token is unknown, if they are.
	unopened, unresolved error
	terminating          bool
	waited               time.Duration
}

// final says why there is no use in waiting longer, or nothing.
func (o outage) final() string {
	switch {
	case fault.Is(o.unresolved, reason.ClusterNotFound), fault.Is(o.unresolved, reason.SecretNotFound) && (o.terminating || o.waited > secretPatience):
		return fault.Of(o.unresolved).Cause
	case o.terminating && o.waited > garagePatience && fault.Is(o.unopened, reason.ClusterNotReady):
		return fault.Of(o.unopened).Cause
	}
	return ""
}

// Terminating reports whether a namespace is being deleted.
func (d *Directory) Terminating(ctx context.Context, name string) (bool, error) {
	namespace, err := kube.Namespace.Get(ctx, d.Env.Kube, kube.Ref{Name: name})
	return namespace != nil && namespace.Deleting(), err
}

// ReportLeft says what a deletion that let go has left in Garage.
func (d *Directory) ReportLeft(ctx context.Context, about service.Object, what, why string) {
	message := what + " stays in Garage, since " + why
	d.Env.Warn(ctx, about, reason.LeftInGarage, message)
	d.Record(ctx, about, service.Activity{Action: reason.LeftInGarage, Cause: service.CauseDeleted, Message: message})
}
