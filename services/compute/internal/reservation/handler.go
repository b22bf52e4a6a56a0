// Package reservation keeps ComputeReservations and Google in step.
//
// A pass never waits for Google: it records each request in the status before it sends it, and
// comes back to see what became of it. So a kill at any point is just a longer gap between passes.
package reservation

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/credentials"
	"github.com/pitcrew/pitcrew/services/compute/internal/plan"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Config is the handler's settings.
type Config struct {
	Endpoint    string
	Credentials *credentials.Store
	Pace        plan.Pace
	// Drift is how often a reservation that is in order is read again.
	Drift time.Duration
}

const workers = 8

type handler struct {
	Config
	env   *service.Env
	queue *work.Queue
	// adopting keeps two objects from both finding a reservation free.
	adopting sync.Mutex
}

// Loop returns the loop over ComputeReservations.
func Loop(env *service.Env, v *view.View, config Config) work.Loop {
	h := &handler{Config: config, env: env, queue: work.NewQueue(catalog.Reservation.Kind)}
	reservations := view.Of(v, catalog.Reservation, secretOf)
	reservations.OnChange(func(ctx context.Context, c view.Change[kube.Ref]) {
		if c.Edited() {
			h.queue.Add(ctx, c.Ref)
		}
	})
	bySecret := view.IndexBy(reservations, func(e *view.Entry[kube.Ref]) []kube.Ref { return []kube.Ref{e.Facts} })
	view.Names(v, kube.Secret.Type).OnChange(func(ctx context.Context, c view.Change[struct{}]) {
		for _, user := range bySecret.Get(c.Ref) {
			h.queue.Add(ctx, user.Ref)
		}
	})
	return work.Loop{Queue: h.queue, Workers: workers, Handle: h.handle}
}

func secretOf(r *kubeform.ComputeReservation) kube.Ref {
	return kube.Ref{Namespace: r.Namespace, Name: r.Spec.ProviderRef.Name}
}

func (h *handler) handle(ctx context.Context, ref kube.Ref) error {
	live, err := catalog.Reservation.Get(ctx, h.env.Kube, ref)
	// Our schema defaults the policy. Without it the CRD is Kubeform's, and so is the object.
	if live == nil || live.Object.Spec.DeletionPolicy == "" {
		return err
	}
	r := live.Object
	if live.Deleting() && (r.Status.Location == "" || r.Spec.DeletionPolicy == kubeform.DeletionRetain || !slices.Contains(r.Finalizers, kubeform.Finalizer)) {
		return h.release(ctx, live)
	}
	if err := live.AddFinalizer(ctx, kubeform.Finalizer); err != nil {
		return err
	}
	p := &pass{handler: h, live: live, r: r.DeepCopy()}
	outcome := h.Pace.ExplainFor(p.r, p.converge(ctx))
	switch {
	case outcome == nil && live.Deleting():
		return live.RemoveFinalizer(ctx, kubeform.Finalizer)
	case !status.Reportable(outcome):
		return outcome
	case outcome == nil, p.r.Status.State != nil && fault.Of(outcome).Class == fault.ClassTerminal:
		h.queue.After(ref, wait.Jitter(h.Drift, 0.1))
	}
	return cmp.Or(p.report(ctx, outcome), outcome)
}

// release lets an object go with no call to Google.
func (h *handler) release(ctx context.Context, live *kube.Live[kubeform.ComputeReservation]) error {
	if at := live.Object.Status.Location; at != "" && slices.Contains(live.Object.Finalizers, kubeform.Finalizer) {
		h.env.Record(ctx, live, service.Activity{Action: "ReservationRetained", Cause: service.CauseDeleted, Message: at + " stays at Google, and is still billed"})
	}
	return live.RemoveFinalizer(ctx, kubeform.Finalizer)
}
