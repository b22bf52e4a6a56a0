// Package work runs a handler over a queue of object names, and owns every retry.
package work

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"k8s.io/client-go/util/workqueue"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Queue holds the objects of one kind that need a pass. It is safe for concurrent use.
// A name that is added many times is handled once, and never by two workers at a time.
type Queue struct {
	kind   string
	queue  workqueue.TypedDelayingInterface[kube.Ref]
	retry  workqueue.TypedRateLimiter[kube.Ref]
	wait   workqueue.TypedRateLimiter[kube.Ref]
	nudged chan struct{} // It wakes feedBacklog.
	joined []*Queue
	// load counts the names that are queued or being handled. The queue's length and a count of passes
	// would both miss a name that a worker has just taken.
	load atomic.Int64

	mu       sync.Mutex
	causes   map[kube.Ref]trace.SpanContext
	backlog  []kube.Ref
	deferred map[kube.Ref]bool
	// fed holds the names from the backlog that are queued or being handled.
	fed map[kube.Ref]bool
}

// counting is the work queue's storage, and adds to load under that queue's lock.
type counting struct {
	workqueue.Queue[kube.Ref]
	load *atomic.Int64
}

func (c counting) Push(ref kube.Ref) {
	c.load.Add(1)
	c.Queue.Push(ref)
}

// NewQueue returns an empty queue. It takes names at once, until [Queue.Close].
func NewQueue(kind string) *Queue {
	q := &Queue{
		kind:     kind,
		retry:    workqueue.NewTypedItemExponentialFailureRateLimiter[kube.Ref](100*time.Millisecond, 30*time.Second),
		wait:     workqueue.NewTypedItemExponentialFailureRateLimiter[kube.Ref](2*time.Second, 5*time.Minute),
		nudged:   make(chan struct{}, 1),
		causes:   map[kube.Ref]trace.SpanContext{},
		deferred: map[kube.Ref]bool{},
		fed:      map[kube.Ref]bool{},
	}
	counted := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[kube.Ref]{
		Queue: counting{workqueue.DefaultQueue[kube.Ref](), &q.load},
	})
	q.queue = workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[kube.Ref]{Queue: counted})
	return q
}

// Join makes each queue's backlog wait for users' changes in the other too. Call it before either is used.
func Join(a, b *Queue) { a.joined, b.joined = append(a.joined, b), append(b.joined, a) }

// Add asks for a pass now. The pass continues the context's trace.
func (q *Queue) Add(ctx context.Context, ref kube.Ref) {
	if cause := trace.SpanContextFromContext(ctx); cause.IsValid() {
		q.mu.Lock()
		q.causes[ref] = cause
		q.mu.Unlock()
	}
	q.queue.Add(ref)
}

// After asks for a pass once d has gone by, unless one is due sooner.
func (q *Queue) After(ref kube.Ref, d time.Duration) { q.queue.AddAfter(ref, d) }

// Later asks for a pass when there is nothing else to do, so that sweeps never hold up users' changes.
func (q *Queue) Later(ref kube.Ref) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.deferred[ref] {
		q.deferred[ref], q.backlog = true, append(q.backlog, ref)
		q.nudge()
	}
}

// Close ends the queue. It may be called more than once.
func (q *Queue) Close() { q.queue.ShutDown() }

// demote moves what is not urgent to the backlog. No worker may be running.
func (q *Queue) demote(urgent func(kube.Ref) bool) {
	for range q.queue.Len() {
		ref, _ := q.queue.Get()
		q.end(ref)
		if urgent(ref) {
			q.queue.Add(ref)
		} else {
			q.Later(ref)
		}
	}
}

func (q *Queue) nudge() {
	select {
	case q.nudged <- struct{}{}:
	default:
	}
}

// feedBacklog moves deferred names into the queue one at a time: whenever it is idle, and once a
// second otherwise, so that steady work cannot starve them.
func (q *Queue) feedBacklog(ctx context.Context) {
	overdue := time.NewTicker(time.Second)
	defer overdue.Stop()
	for {
		force := false
		select {
		case <-ctx.Done():
			return
		case <-q.nudged:
		case <-overdue.C:
			force = true
		}
		if !force && slices.ContainsFunc(q.joined, (*Queue).servesUsers) {
			continue
		}
		q.mu.Lock()
		for len(q.backlog) > 0 && (force || q.load.Load() == 0) {
			ref := q.backlog[0]
			q.backlog = q.backlog[1:]
			if q.deferred[ref] {
				delete(q.deferred, ref)
				q.fed[ref] = true
				q.queue.Add(ref)
				break
			}
		}
		q.mu.Unlock()
	}
}

// servesUsers reports whether the queue has work that is not from its backlog.
func (q *Queue) servesUsers() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return int(q.load.Load()) > len(q.fed)
}

// begin records that a pass starts, which also satisfies a deferred request.
// It returns the span that asked for the pass.
func (q *Queue) begin(ref kube.Ref) trace.SpanContext {
	q.mu.Lock()
	defer q.mu.Unlock()
	cause := q.causes[ref]
	delete(q.causes, ref)
	delete(q.deferred, ref)
	return cause
}

func (q *Queue) end(ref kube.Ref) {
	q.queue.Done(ref)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.load.Add(-1)
	delete(q.fed, ref)
	q.nudge()
	for _, other := range q.joined {
		other.nudge()
	}
}
