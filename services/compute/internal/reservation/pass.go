package reservation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/compute/internal/plan"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// pass is one reconciliation of one object.
type pass struct {
	*handler
	live *kube.Live[kubeform.ComputeReservation]
	// r is a copy of the object, whose status the pass edits and then saves.
	r      *kubeform.ComputeReservation
	google gce.Client
	at     gce.Location
}

// converge returns nil once Google holds what the spec says or, for a deletion, nothing of ours.
func (p *pass) converge(ctx context.Context) error {
	if err := p.connect(ctx); err != nil {
		return err
	}
	if err := p.follow(ctx); err != nil {
		return err
	}
	have, err := p.observe(ctx)
	if err != nil {
		return err
	}
	verb, err := plan.Next(p.r, have, p.Intervals)
	if verb == "" || err != nil {
		return err
	}
	if err := plan.ActiveRefusal(p.r, verb, time.Now()); err != nil {
		return err
	}
	return p.request(ctx, verb)
}

func (p *pass) connect(ctx context.Context) error {
	secret, err := kube.Secret.Get(ctx, p.env.Kube, secretOf(p.r))
	if err != nil {
		return err
	}
	var data *corev1.Secret
	if secret != nil {
		data = secret.Object
	}
	identity, err := p.Credentials.From(p.r.Spec.ProviderRef.Name, data)
	if err != nil {
		return err
	}
	p.google = gce.Client{Endpoint: p.Endpoint, HTTP: identity.HTTP}

	// A recorded location is kept, so that a Secret that now names another project cannot lead to a second reservation.
	wanted := gce.Location{
		Project: cmp.Or(p.r.Spec.Project, identity.Project), Zone: p.r.Spec.ZoneName(), Name: p.r.Spec.Name,
	}
	var valid bool
	p.at, valid = gce.ParseLocation(cmp.Or(p.r.Status.Location, wanted.String()))
	if !valid {
		return fault.Waiting(reason.SecretInvalid, fmt.Sprintf("Secret %q gives no valid project ID", data.Name),
			`set spec.project, or the Secret's "project"`)
	}
	return nil
}

// observe reads the reservation, and records in the status whether this object owns it.
func (p *pass) observe(ctx context.Context) (*gce.Reservation, error) {
	have, err := p.google.Get(ctx, p.at)
	if err != nil {
		return nil, err
	}
	switch plan.OwnershipOf(p.r, have) {
	case plan.Absent:
		p.r.Status.Output = nil
	case plan.Foreign:
		p.r.Status.Output = nil
		p.dropRequest()
	case plan.Owned:
		p.recordOwned(have)
	case plan.Adoptable:
		return have, p.adopt(ctx, have)
	}
	return have, nil
}

// recordOwned records have as the object's own. It also clears an unanswered request if have shows that it took effect.
func (p *pass) recordOwned(have *gce.Reservation) {
	s, count := &p.r.Status, have.SpecificReservation.Count
	if s.State == nil || s.State.Lineage != have.ID || s.Output == nil || s.Output.Machines().Count != count {
		s.State = &kubeform.State{
			Version: 1, TerraformVersion: "none", Serial: ptr.Deref(s.State, kubeform.State{}).Serial + 1,
			Lineage: have.ID,
		}
	}
	s.Location, s.Output = p.at.String(), plan.Output(p.r, p.at, have)
	op := s.Operation
	if op != nil && (op.Verb == kubeform.VerbCreate || op.Verb == kubeform.VerbResize && op.Count == count) {
		s.Operation = nil
	}
}

func (p *pass) adopt(ctx context.Context, have *gce.Reservation) error {
	if err := plan.MayAdopt(p.r, have, p.Intervals); err != nil {
		p.dropRequest()
		return err
	}
	p.adopting.Lock()
	defer p.adopting.Unlock()
	all, err := catalog.Reservation.List(ctx, p.env.Kube, "", "")
	if err != nil {
		return err
	}
	for _, other := range all {
		o := other.Object
		if o.UID != p.r.UID &&
			(o.UID == plan.MadeBy(have) || o.Status.State != nil && o.Status.State.Lineage == have.ID) {
			return fault.Waiting(reason.NotOwned,
				fmt.Sprintf("reservation %q belongs to ComputeReservation %s", have.Name, other.Ref()),
				"delete that one with spec.deletionPolicy set to Retain first").After(p.Intervals.Retry)
		}
	}
	p.recordOwned(have)
	if err := p.save(ctx); err != nil {
		return err
	}
	p.env.Record(ctx, p.live, service.Activity{
		Action: "ReservationAdopted", Cause: service.CauseDeclared, Message: "took over " + p.at.String(),
	})
	return nil
}

// save fails if the object has changed since it was read, so nothing is sent for a spec that is out of date.
func (p *pass) save(ctx context.Context) error {
	return p.live.PatchStatus(ctx, func(r *kubeform.ComputeReservation) { r.Status = *p.r.Status.DeepCopy() })
}

func (p *pass) report(ctx context.Context, outcome error) error {
	s, before := &p.r.Status, slices.Clone(p.r.Status.Conditions)
	var message string
	if outcome == nil {
		s.Failure, s.Operation = nil, nil
		message = fmt.Sprintf("Google holds %d of %s in %s", s.Output.Machines().Count,
			s.Output.Machines().Machine().MachineType, p.at.Zone)
		if ignored := plan.IgnoredOutputs(p.r); len(ignored) > 0 {
			message += "; only Google sets " + strings.Join(ignored, ", ") + ", so the value given has no effect"
		}
	}
	s.ObservedGeneration, s.Phase = p.r.Generation, p.phase(outcome)
	problem.Conclude(&s.Conditions, &s.Problems, p.r.Generation, outcome, reason.ReservationReady, message)
	if err := p.save(ctx); err != nil {
		return err
	}
	if !fault.Is(outcome, reason.OperationPending) {
		p.env.WarnOnChange(ctx, p.live, before, s.Conditions, status.Ready, metav1.ConditionFalse)
	}
	return nil
}

func (p *pass) phase(outcome error) kubeform.Phase {
	switch {
	case p.live.Deleting():
		return kubeform.PhaseDeleting
	case outcome == nil:
		return kubeform.PhaseRunning
	case fault.Is(outcome, reason.SecretNotFound) && p.r.Status.Location == "":
		return kubeform.PhaseInitializing
	case fault.Is(outcome, reason.OperationPending), fault.Is(outcome, reason.Busy):
		return kubeform.PhaseApplying
	}
	return kubeform.PhaseFailed
}
