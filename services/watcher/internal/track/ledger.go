// Package track keeps the streams in step with the API server, kind by kind.
package track

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
)

const publishTimeout = 5 * time.Second

// busError is a failed publish. What the stream holds is then unknown, so the session ends.
type busError struct{ error }

func (e busError) Unwrap() error { return e.error }

// ledger is what the stream holds of one kind. Each publish waits for its acknowledgement and
// names the sequence that it follows, so the broker refuses a writer whose ledger is out of date.
type ledger struct {
	descriptor catalog.Descriptor
	stream     *stream
	source     string

	mu      sync.Mutex
	objects map[kube.Ref]record
	// scopes has one element per watch, by namespace.
	scopes        map[string]*scope
	checkpointSeq uint64
}

type record struct {
	change.Last
	sequence  uint64
	footprint footprint
	// ahead is true if the change was published after the checkpoint that its watch resumed from.
	ahead bool
}

// scope is the progress and health of one watch.
type scope struct {
	resourceVersion string
	// replayUntil is the newest version that an earlier session published after the checkpoint that this one resumed from.
	replayUntil string
	health      pitcrewv1.WatchHealth
	message     string
}

// resumable returns the resource version from which the next session may resume. During a replay it returns none.
// A checkpoint would then come after the changes that are still to be replayed, and they would be taken for new ones.
func (s *scope) resumable() string {
	if s.replayUntil != "" && !reached(s.resourceVersion, s.replayUntil) {
		return ""
	}
	return s.resourceVersion
}

// observe publishes what is new in one state of an object.
func (l *ledger) observe(ctx context.Context, o change.Object, deleted, resync bool) error {
	l.stream.awaitRoom(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.objects[o.Ref]
	if last.ahead && !resync && reached(last.ResourceVersion, o.ResourceVersion) {
		return nil // The watch is replaying what an earlier session published.
	}
	if last.Exists && last.UID != o.UID {
		if err := l.publishAbsence(ctx, o.Ref, absence{resourceVersion: o.ResourceVersion}); err != nil {
			return err
		}
		last = l.objects[o.Ref]
	}
	if deleted {
		if !last.Exists {
			return nil
		}
		c := change.Deleted(l.descriptor, last.Last, o)
		return l.publish(ctx, o.Ref, c, change.LastOf(c))
	}
	if !last.Exists && l.stream.turnsAway(o.Namespace) {
		return nil
	}
	c, next := change.Seen(l.descriptor, last.Last, o)
	if c == nil {
		l.objects[o.Ref] = record{Last: next, sequence: last.sequence, footprint: last.footprint}
		return nil
	}
	c.Resync = resync
	return l.publish(ctx, o.Ref, c, next)
}

// absence is what is known of objects whose deletion was not seen.
type absence struct {
	// resourceVersion is a version at which the objects were gone, if any is known.
	resourceVersion string
	// unwatched means that the objects are no longer watched, and may still exist.
	unwatched bool
}

// prune publishes the deletion of every object for which gone is true.
func (l *ledger) prune(ctx context.Context, known absence, gone func(kube.Ref) bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ref, last := range l.objects {
		if !gone(ref) {
			continue
		}
		last.ahead = false
		l.objects[ref] = last
		if last.Exists {
			if err := l.publishAbsence(ctx, ref, known); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropUnwatched takes objects off the feed that are no longer watched but may still exist. It first publishes a
// checkpoint without their watch's position, since a session that resumed from there would never bring them back.
func (l *ledger) dropUnwatched(ctx context.Context, hidden func(kube.Ref) bool) error {
	if !l.holds(hidden) {
		return nil
	}
	if err := l.checkpoint(ctx); err != nil {
		return err
	}
	return l.prune(ctx, absence{unwatched: true}, hidden)
}

// holds reports whether the stream has an object that exists and matches.
func (l *ledger) holds(match func(kube.Ref) bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ref, last := range l.objects {
		if last.Exists && match(ref) {
			return true
		}
	}
	return false
}

func (l *ledger) publishAbsence(ctx context.Context, ref kube.Ref, known absence) error {
	c := change.Vanished(l.descriptor, ref, l.objects[ref].Last, known.resourceVersion)
	c.Resync, c.Unwatched = true, known.unwatched
	return l.publish(ctx, ref, c, change.LastOf(c))
}

func (l *ledger) publish(ctx context.Context, ref kube.Ref, c *pitcrewv1.Change, next change.Last) error {
	ctx, span := telemetry.Tracer().Start(ctx, "publish "+c.GetKind(), trace.WithNewRoot(),
		trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithAttributes(attribute.String("namespace", ref.Namespace), attribute.String("name", ref.Name),
			attribute.String("change", c.GetId())))
	defer span.End()
	c.Time = timestamppb.Now()
	l.fit(ref, c)
	subjects := l.stream.ObjectSubjects(c.GetKind(), ref.Namespace, ref.Name)
	follows := jetstream.WithExpectLastSequenceForSubject(l.objects[ref].sequence, subjects)
	sequence, err := l.send(ctx, l.stream.ChangeSubject(c), c, follows)
	if err == nil {
		l.remember(ref, record{Last: next, sequence: sequence, footprint: l.stream.footprintOf(c)})
	}
	return err
}

// remember notes an object's latest change, and what it takes of the namespace's share.
func (l *ledger) remember(ref kube.Ref, latest record) {
	l.stream.replace(l.objects[ref].footprint, latest.footprint)
	l.objects[ref] = latest
}

func (l *ledger) send(
	ctx context.Context, subject string, payload proto.Message, follows jetstream.PublishOpt,
) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	msg, err := bus.Message(ctx, subject, l.stream.incarnation, payload)
	if err != nil {
		return 0, busError{err}
	}
	passed := l.stream.acknowledged.Load()
	ack, err := l.stream.js.PublishMsg(ctx, msg, follows)
	if err != nil {
		return 0, busError{fmt.Errorf("publish to %s: %w", l.stream.Name, err)}
	}
	if ack.Sequence <= passed {
		l.stream.acknowledge(math.MaxUint64) // This makes the next session rebuild the stream, however far it grows.
		return 0, busError{fmt.Errorf("%s has gone back to an earlier state", l.stream.Name)}
	}
	l.stream.acknowledge(ack.Sequence)
	l.stream.count(messageSize(subject, payload))
	return ack.Sequence, nil
}

// advance notes that everything in a scope up to a resource version has been published.
func (l *ledger) advance(namespace, resourceVersion string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.scopes[namespace]
	s.resourceVersion = resourceVersion
	if resourceVersion == "" { // The kind will be listed again, so nothing is replayed.
		s.replayUntil = ""
	}
}

func (l *ledger) position(namespace string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.scopes[namespace].resourceVersion
}

// report sets a scope's health, and publishes a checkpoint at once if the health has changed.
func (l *ledger) report(
	ctx context.Context, namespace string, health pitcrewv1.WatchHealth, message string,
) (changed bool, err error) {
	l.mu.Lock()
	s := l.scopes[namespace]
	changed = s.health != health
	s.health, s.message = health, message
	l.mu.Unlock()
	if changed {
		err = l.checkpoint(ctx)
	}
	return changed, err
}

// checkpoint publishes how far each watch has come, with the health of the least healthy one.
func (l *ledger) checkpoint(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &pitcrewv1.Checkpoint{
		Kind: l.descriptor.Kind, Incarnation: l.stream.incarnation, PurgeHorizon: l.stream.horizon.Load(),
		Time:   timestamppb.Now(),
		Source: l.source, ResourceVersions: map[string]string{},
	}
	for _, namespace := range slices.Sorted(maps.Keys(l.scopes)) {
		s := l.scopes[namespace]
		c.ResourceVersions[namespace] = s.resumable()
		if s.health > c.GetHealth() {
			c.Health, c.Message = s.health, s.message
		}
	}
	sequence, err := l.send(ctx, l.stream.CheckpointSubject(l.descriptor.Kind), c,
		jetstream.WithExpectLastSequencePerSubject(l.checkpointSeq))
	if err == nil {
		l.checkpointSeq = sequence
	}
	return err
}
