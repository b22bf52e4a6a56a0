// Package reservation keeps ComputeReservations and Google in step.
//
// A pass never waits for Google: it records each request in the status before it sends it, and
// comes back to see what became of it. So a kill at any point is just a longer gap between passes.
package reservation

import (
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
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Config is the handler's settings.
type Config struct {
	Endpoint    string
	Credentials *credentials.Store
	Intervals   plan.Intervals
	// Drift is how often a reservation that is in order is read again.
	Drift time.Duration
}

const workers = 8

type liveReservation = kube.Live[kubeform.ComputeReservation]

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
	skeleton := reconcile.Handler[kubeform.ComputeReservation, *pass]{
		Client:   env.Kube,
		Resource: catalog.Reservation,
		// Our schema defaults the policy. Without it the CRD is Kubeform's, and so is the object.
		Skip:         func(r *kubeform.ComputeReservation) bool { return r.Spec.DeletionPolicy == "" },
		Finalizer:    kubeform.Finalizer,
		AddFinalizer: true,
		Finalize:     h.finalize,
		Converge:     h.converge,
		Report:       h.report,
	}
	return work.Loop{Queue: h.queue, Workers: workers, Shares: work.Shares{Of: work.ByNamespace}, Handle: skeleton.Handle}
}

func secretOf(r *kubeform.ComputeReservation) kube.Ref {
	return kube.Ref{Namespace: r.Namespace, Name: r.Spec.ProviderRef.Name}
}

func (h *handler) converge(ctx context.Context, live *liveReservation) (*pass, error) {
	p := &pass{handler: h, live: live, r: live.Object.DeepCopy()}
	return p, h.Intervals.ExplainFor(p.r, p.converge(ctx))
}

// finalize deletes the reservation at Google, unless there is none or it is to be retained.
func (h *handler) finalize(ctx context.Context, live *liveReservation) (*pass, error) {
	r := live.Object
	if r.Status.Location == "" || !slices.Contains(r.Finalizers, kubeform.Finalizer) {
		return nil, nil
	}
	if r.Spec.DeletionPolicy != kubeform.DeletionRetain {
		return h.converge(ctx, live)
	}
	h.env.Record(ctx, live, service.Activity{
		Action:  "ReservationRetained",
		Cause:   service.CauseDeleted,
		Message: r.Status.Location + " stays at Google, and is still billed",
	})
	return nil, nil
}

func (h *handler) report(ctx context.Context, live *liveReservation, p *pass, outcome error) error {
	if p == nil {
		return nil // The finalizer could not be added.
	}
	// A reservation that we hold is read for drift even while its spec cannot be met.
	if outcome == nil || p.r.Status.State != nil && fault.Of(outcome).Class == fault.ClassTerminal {
		h.queue.After(live.Ref(), wait.Jitter(h.Drift, 0.1))
	}
	return p.report(ctx, outcome)
}
