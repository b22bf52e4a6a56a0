package track

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/clock"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
)

const (
	current   = pitcrewv1.WatchHealth_WATCH_HEALTH_CURRENT
	notServed = pitcrewv1.WatchHealth_WATCH_HEALTH_NOT_SERVED
	behind    = pitcrewv1.WatchHealth_WATCH_HEALTH_BEHIND

	// A resumed watch does not say when it has replayed everything, so this much silence counts as that.
	replayQuiet = 150 * time.Millisecond
	// A kind that is not served is looked for whenever a CRD changes, and this often besides.
	absentPoll = 30 * time.Second
	// An API server that is starting refuses everyone until it has read the roles, and may not know a kind yet.
	// So a refusal must last this long to count.
	refusalPatience = 15 * time.Second
)

// watcher follows one kind in one namespace, or in all.
type watcher struct {
	*ledger
	client *kube.Client
	query  kube.Query
	// resource is the kind at the version that the API server offers.
	resource kube.Type
	log      *slog.Logger
	// crdChanged wakes a watcher whose kind is not served, and published tells the others of a change.
	crdChanged <-chan struct{}
	published  func()
}

// run returns only when ctx ends or the bus fails.
func (w watcher) run(ctx context.Context) error {
	var refusedSince time.Time
	backoff := wait.Backoff{Duration: 25 * time.Millisecond, Factor: 2, Cap: 2 * time.Second, Steps: math.MaxInt}
	nextDelay := backoff.DelayWithReset(clock.RealClock{}, 7*time.Second)
	for {
		started := time.Now()
		err := w.follow(ctx)
		refused := apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
		if !refused || refusedSince.IsZero() || time.Since(started) > time.Second {
			refusedSince = time.Now()
		}
		if _, fatal := errors.AsType[busError](err); fatal || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		pause, err := w.recordFailure(ctx, err, time.Since(refusedSince))
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-w.crdChanged:
		case <-time.After(max(nextDelay(), pause)):
		}
	}
}

// recordFailure publishes what a failed watch means for the stream, and returns the least time to wait before a retry.
func (w watcher) recordFailure(ctx context.Context, cause error, refusedFor time.Duration) (time.Duration, error) {
	namespace := w.query.Namespace
	forbidden := w.descriptor.Optional && apierrors.IsForbidden(cause) && (refusedFor > refusalPatience || !w.wasServed())
	// Deleting a CRD deletes its objects first. Any that the stream still holds may only be out of sight.
	unserved := apierrors.IsNotFound(cause) && (refusedFor > refusalPatience || !w.holds(w.covers))
	if unserved || forbidden {
		w.advance(namespace, "")
		err := w.dropUnwatched(ctx, w.covers)
		if err == nil {
			_, err = w.report(ctx, namespace, notServed, cause.Error())
		}
		return absentPoll, err
	}
	expired := apierrors.IsResourceExpired(cause) || apierrors.IsGone(cause)
	if expired {
		w.advance(namespace, "")
	}
	changed, err := w.report(ctx, namespace, behind, cause.Error())
	if changed && !expired {
		w.log.Warn("watch failed and will be retried", "err", cause)
	}
	return 0, err
}

// wasServed reports whether the stream shows that the kind could be read.
func (w watcher) wasServed() bool { return w.holds(w.covers) || w.position(w.query.Namespace) != "" }

func (w watcher) covers(ref kube.Ref) bool {
	return w.query.Namespace == "" || ref.Namespace == w.query.Namespace
}

// follow resumes if it can, lists if it must, and then watches until something fails.
func (w watcher) follow(ctx context.Context) error {
	head, err := w.pickVersion(ctx)
	if err != nil {
		return err
	}
	// A position from the future means that etcd was restored from a backup.
	if !reached(head, w.position(w.query.Namespace)) {
		head, err = w.resync(ctx)
		if err != nil {
			return err
		}
	}
	for {
		started := time.Now()
		if err := w.watch(ctx, head); !errors.Is(err, io.EOF) || time.Since(started) < time.Second {
			return err
		}
	}
}

// pickVersion sets resource to the newest version that is served, and returns its head.
func (w *watcher) pickVersion(ctx context.Context) (string, error) {
	w.resource = w.descriptor.Type
	head, err := w.head(ctx)
	if !apierrors.IsNotFound(err) || w.descriptor.FallbackVersion == "" {
		return head, err
	}
	older := *w
	older.resource.Version = w.descriptor.FallbackVersion
	olderHead, err := older.head(ctx)
	if err != nil {
		return "", err
	}
	// A CRD with both versions may have been installed between the two requests, and the older version lacks fields.
	head, err = w.head(ctx)
	if !apierrors.IsNotFound(err) {
		return head, err
	}
	w.resource = older.resource
	return olderHead, nil
}

// reached reports whether the resource version have is at least want. It is false if either is not a version.
func reached(have, want string) bool {
	order, err := resourceversion.CompareResourceVersion(have, want)
	return err == nil && order >= 0
}

// head returns the API server's present resource version.
func (w watcher) head(ctx context.Context) (string, error) {
	probe := w.query
	probe.PageSize, probe.MetadataOnly = 1, true
	for page, err := range w.resource.Pages(ctx, w.client, probe) {
		return page.Metadata.ResourceVersion, err
	}
	return "", nil
}

// resync lists the kind and publishes how it differs from the stream.
func (w watcher) resync(ctx context.Context) (resourceVersion string, err error) {
	w.advance(w.query.Namespace, "")
	listed := map[kube.Ref]bool{}
	for page, err := range w.resource.Pages(ctx, w.client, w.query) {
		if err != nil {
			return "", err
		}
		resourceVersion = page.Metadata.ResourceVersion
		for _, item := range page.Items {
			o, err := change.Parse(w.descriptor, item)
			if err != nil {
				return "", err
			}
			listed[o.Ref] = true
			if err := w.observe(ctx, o, false, true); err != nil {
				return "", err
			}
		}
	}
	gone := func(ref kube.Ref) bool { return w.covers(ref) && !listed[ref] }
	if err := w.prune(ctx, absence{resourceVersion: resourceVersion}, gone); err != nil {
		return "", err
	}
	w.advance(w.query.Namespace, resourceVersion)
	w.published()
	return resourceVersion, nil
}

// watch publishes the events of one watch, and reports the kind as current once it has reached head.
func (w watcher) watch(ctx context.Context, head string) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	watching, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	namespace := w.query.Namespace
	opened, err := w.resource.Watch(watching, w.client, w.query, w.position(namespace))
	if err != nil {
		return err
	}
	events := make(chan kube.WatchEvent)
	reading.Go(func() {
		defer opened.Close()
		for watching.Err() == nil {
			if event, err := opened.Next(); err != nil {
				cancel(err)
			} else {
				select {
				case events <- event:
				case <-watching.Done():
				}
			}
		}
	})

	for vouched := false; ; {
		var quiet <-chan time.Time
		if !vouched && reached(w.position(namespace), head) {
			quiet = time.After(0)
		} else if !vouched {
			quiet = time.After(replayQuiet)
		}
		select {
		case <-watching.Done():
			return context.Cause(watching)
		case <-quiet:
			vouched = true
			_, err = w.report(ctx, namespace, current, "")
		case event := <-events:
			err = w.handle(ctx, event)
		}
		if err != nil {
			return err
		}
	}
}

func (w watcher) handle(ctx context.Context, event kube.WatchEvent) error {
	o, err := change.Parse(w.descriptor, event.Object)
	if err != nil {
		return err
	}
	if event.Type != watch.Bookmark {
		if err := w.observe(ctx, o, event.Type == watch.Deleted, false); err != nil {
			return err
		}
		w.published()
	}
	w.advance(w.query.Namespace, o.ResourceVersion)
	return nil
}
