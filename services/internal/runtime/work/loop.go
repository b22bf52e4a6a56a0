package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// passTimeout bounds one pass. A long operation is many short passes.
const passTimeout = 2 * time.Minute

// Loop joins a queue to its handler.
type Loop struct {
	Queue *Queue
	// Workers is how many objects are handled at once; at least one.
	Workers int
	// Handle makes one pass over an object, which may not exist. It reports the outcome in the
	// object's status itself; the class of the error it returns decides when it is called again.
	Handle func(context.Context, kube.Ref) error
	// Urgent, if set, is asked about each name that is queued when Run starts. After a restart, that is every name.
	// A name that is not urgent waits as if it had been added with [Queue.Later].
	Urgent func(kube.Ref) bool
}

// Permit blocks until it is safe to act, or ctx ends.
type Permit func(context.Context) error

// Run handles the queue until ctx ends, and asks mayAct before every pass. Names that are left stay
// queued for the next Run.
func (l Loop) Run(ctx context.Context, service string, log *slog.Logger, mayAct Permit) {
	r := runner{Loop: l, log: log.With("kind", l.Queue.kind), labels: []attribute.KeyValue{
		attribute.String("service", service), attribute.String("kind", l.Queue.kind),
	}}
	r.passes = telemetry.Must(telemetry.Meter().Float64Histogram("pitcrew.pass.duration", metric.WithUnit("s"),
		metric.WithDescription("Time that one pass over one object took, by outcome."),
		metric.WithExplicitBucketBoundaries(.01, .05, .25, 1, 5, 30)))
	depth := telemetry.Must(telemetry.Meter().Int64ObservableGauge("pitcrew.queue.depth",
		metric.WithDescription("Objects that are waiting for a worker, sweeps aside.")))
	observed := telemetry.Must(telemetry.Meter().RegisterCallback(func(_ context.Context, o metric.Observer) error {
		o.ObserveInt64(depth, int64(l.Queue.queue.Len()), metric.WithAttributes(r.labels...))
		return nil
	}, depth))
	defer observed.Unregister() //nolint:errcheck // The SDK's never fails.

	if mayAct(ctx) != nil {
		return
	}
	if l.Urgent != nil {
		l.Queue.demote(l.Urgent)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() { l.Queue.feedBacklog(ctx) })
	for range max(1, l.Workers) {
		workers.Go(func() {
			for ctx.Err() == nil {
				ref, closed := l.Queue.queue.Get()
				if closed {
					return
				}
				r.pass(ctx, ref, mayAct)
			}
		})
	}
	<-ctx.Done()
	// Get cannot be cancelled, so wake each worker with a name of its own that no object has.
	for i := range max(1, l.Workers) {
		l.Queue.queue.Add(kube.Ref{Namespace: fmt.Sprint(i)})
	}
}

type runner struct {
	Loop
	log    *slog.Logger
	labels []attribute.KeyValue
	passes metric.Float64Histogram
}

func (r runner) pass(ctx context.Context, ref kube.Ref, mayAct Permit) {
	q := r.Queue
	cause := q.begin(ref)
	defer q.end(ref)
	if ref.Name == "" {
		return
	}
	if mayAct(ctx) != nil || ctx.Err() != nil {
		q.queue.Add(ref)
		return
	}
	started := time.Now()
	ctx, span := telemetry.Tracer().Start(trace.ContextWithRemoteSpanContext(ctx, cause), "handle "+q.kind,
		trace.WithAttributes(r.labels...),
		trace.WithAttributes(attribute.String("namespace", ref.Namespace), attribute.String("name", ref.Name)))
	defer span.End()
	err := r.handle(ctx, ref)
	outcome := r.settle(ctx, ref, err)
	if outcome == "error" {
		span.SetStatus(codes.Error, err.Error())
	}
	r.passes.Record(ctx, time.Since(started).Seconds(), metric.WithAttributes(r.labels...),
		metric.WithAttributes(attribute.String("outcome", outcome)))
}

// handle calls the handler, and turns a panic into an error so that one object cannot stop the service.
func (r runner) handle(ctx context.Context, ref kube.Ref) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	return r.Handle(ctx, ref)
}

// settle schedules the retry for an outcome and logs it. It returns the outcome's label for the metric.
func (r runner) settle(ctx context.Context, ref kube.Ref, err error) string {
	q, log := r.Queue, r.log.With("namespace", ref.Namespace, "name", ref.Name)
	if err == nil {
		q.retry.Forget(ref)
		q.wait.Forget(ref)
		return "ok"
	}
	_, undecodable := errors.AsType[kube.UndecodableError](err)
	switch f := fault.Of(err); {
	case ctx.Err() != nil:
		q.queue.Add(ref)
		return "stopped"
	case apierrors.IsConflict(err):
		q.After(ref, q.retry.When(ref)/20)
		return "conflict"
	case f.Class == fault.ClassTerminal || undecodable:
		q.retry.Forget(ref)
		log.ErrorContext(ctx, "object needs an edit", "reason", f.Reason, "err", err)
		return "terminal"
	case f.Class == fault.ClassWaiting:
		q.retry.Forget(ref)
		backoff := wait.Jitter(q.wait.When(ref), 0.2)
		q.After(ref, cmp.Or(f.Delay, backoff))
		log.DebugContext(ctx, "object is waiting", "reason", f.Reason, "err", err)
		return "waiting"
	default:
		q.After(ref, wait.Jitter(q.retry.When(ref), 0.2))
		log.WarnContext(ctx, "pass failed and will be retried", "reason", f.Reason, "err", err)
		return "error"
	}
}
