package view

import (
	"context"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	// A namespace's reads pause after one has failed, for longer with each failure in a row.
	shortestPause, longestPause = 250 * time.Millisecond, 30 * time.Second
	// readPatience is how long a view that has just become complete stays unready for want of omitted objects.
	// It is bounded, so that one namespace with very many of them cannot keep a service from the others' work.
	readPatience = 5 * time.Second
)

// Reader returns an object's JSON as the API server has it now, or nil if there is no such object.
type Reader func(context.Context, kube.Type, kube.Ref) ([]byte, error)

// LiveReader returns the Reader that asks Kubernetes.
func LiveReader(client *kube.Client) Reader {
	return func(ctx context.Context, t kube.Type, ref kube.Ref) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		object, err := t.Request(client, "GET", ref).Do(ctx).Raw()
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		return object, err
	}
}

// ReadOmittedWith makes the view read each object that the feed has left out, for the tables that [Of] adds.
// Until that read is done, the object's entry keeps its last facts. Call it before any table is added.
func (v *View) ReadOmittedWith(read Reader) {
	wake := func() { v.update(func() {}) }
	v.omitted = &omittedObjects{read: read, log: v.log, done: wake, queues: map[string]*readQueue{}}
}

// omittedObjects reads objects in the background. Each namespace has one read in flight, so none waits for another.
type omittedObjects struct {
	read Reader
	log  *slog.Logger
	// done is called whenever a namespace has nothing left to read.
	done    func()
	reading sync.WaitGroup

	mu     sync.Mutex
	queues map[string]*readQueue
}

type readQueue struct {
	order  []objectToRead
	queued map[objectToRead]bool
}

type objectToRead struct {
	kind *kind
	ref  kube.Ref
}

// add queues a read, which ends with ctx.
func (o *omittedObjects) add(ctx context.Context, object objectToRead) {
	o.mu.Lock()
	defer o.mu.Unlock()
	namespace := object.ref.Namespace
	queue := o.queues[namespace]
	if queue == nil {
		queue = &readQueue{queued: map[objectToRead]bool{}}
		o.queues[namespace] = queue
		o.reading.Go(func() { o.drain(ctx, namespace) })
	}
	if !queue.queued[object] {
		queue.order, queue.queued[object] = append(queue.order, object), true
	}
}

// next takes a namespace's next object. If there is none, it removes the queue.
func (o *omittedObjects) next(namespace string) (object objectToRead, found bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.queues[namespace]
	if len(queue.order) == 0 {
		delete(o.queues, namespace)
		return object, false
	}
	object, queue.order = queue.order[0], queue.order[1:]
	delete(queue.queued, object)
	return object, true
}

func (o *omittedObjects) drain(ctx context.Context, namespace string) {
	defer o.done()
	for pause := shortestPause; ctx.Err() == nil; {
		object, found := o.next(namespace)
		if !found {
			return
		}
		err := o.fill(ctx, object)
		if err == nil || ctx.Err() != nil {
			pause = shortestPause
			continue
		}
		if pause == shortestPause {
			o.log.Warn("an object that the feed left out cannot be read yet", "kind", object.kind.resource.Kind,
				"namespace", namespace, "name", object.ref.Name, "err", err)
		}
		o.add(ctx, object)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
	}
}

func (o *omittedObjects) fill(ctx context.Context, object objectToRead) error {
	objectJSON, err := o.read(ctx, object.kind.resource, object.ref)
	if err != nil || objectJSON == nil { // The feed will tell of an object that is gone.
		return err
	}
	var head metav1.PartialObjectMetadata
	if err := kjson.Unmarshal(objectJSON, &head); err != nil {
		return err
	}
	for _, t := range object.kind.tables {
		t.fillFromJSON(ctx, &head, objectJSON)
	}
	return nil
}

// pending reports whether some object has still to be read. It is false for a view that reads none.
func (o *omittedObjects) pending() bool {
	if o == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queues) > 0
}
