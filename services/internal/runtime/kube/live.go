package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Live is an object as the API server last returned it. It is not safe for concurrent use.
type Live[T any] struct {
	// Object keeps its address, and is overwritten with the server's reply to each write.
	// Change it only inside an edit function.
	Object *T

	resource Resource[T]
	client   *Client
	raw      []byte
}

// UndecodableError says that a stored object does not fit its Go type.
type UndecodableError struct{ error }

func (r Resource[T]) live(c *Client, body []byte) (*Live[T], error) {
	live := &Live[T]{Object: new(T), resource: r, client: c}
	if err := live.replace(body); err != nil {
		return nil, err
	}
	return live, nil
}

func (l *Live[T]) replace(body []byte) error {
	var object T
	if err := kjson.Unmarshal(body, &object); err != nil {
		return UndecodableError{fmt.Errorf("decode %s: %w", l.resource.Kind, err)}
	}
	*l.Object, l.raw = object, body
	return nil
}

// Meta returns the object's metadata.
func (l *Live[T]) Meta() metav1.Object { return any(l.Object).(metav1.Object) }

// Ref returns the object's name.
func (l *Live[T]) Ref() Ref { return RefOf(l.Meta()) }

// Type returns the object's type.
func (l *Live[T]) Type() Type { return l.resource.Type }

// Deleting reports whether the object's deletion has been asked for.
func (l *Live[T]) Deleting() bool { return l.Meta().GetDeletionTimestamp() != nil }

// Patch sends what edit changes in a copy of the object, and nothing if it changes nothing.
// It fails with a conflict if the object has been written since it was read.
func (l *Live[T]) Patch(ctx context.Context, edit func(*T)) error { return l.patch(ctx, edit, false) }

// PatchStatus is [Live.Patch] for the status: a compare-and-swap.
func (l *Live[T]) PatchStatus(ctx context.Context, edit func(*T)) error {
	return l.patch(ctx, edit, true)
}

// MergeStatus is [Live.PatchStatus] for fields that have no other writer. After a conflict it runs
// edit again on a fresh read, provided that is the same object at the same generation.
func (l *Live[T]) MergeStatus(ctx context.Context, edit func(*T)) error {
	for attempt := 0; ; attempt++ {
		conflict := l.PatchStatus(ctx, edit)
		if !apierrors.IsConflict(conflict) || attempt == 4 {
			return conflict
		}
		fresh, err := l.reread(ctx)
		if err != nil {
			return conflict
		}
		*l.Object, l.raw = *fresh.Object, fresh.raw
	}
}

// CheckUnedited fails with a conflict unless the API server still has the same object, by UID, at the same generation.
func (l *Live[T]) CheckUnedited(ctx context.Context) error {
	_, err := l.reread(ctx)
	return err
}

func (l *Live[T]) reread(ctx context.Context) (*Live[T], error) {
	fresh, err := l.resource.Get(ctx, l.client, l.Ref())
	if err != nil {
		return nil, err
	}
	if fresh == nil || fresh.Meta().GetUID() != l.Meta().GetUID() ||
		fresh.Meta().GetGeneration() != l.Meta().GetGeneration() {
		resource := schema.GroupResource{Group: l.resource.Group, Resource: l.resource.Plural}
		return nil, apierrors.NewConflict(resource, l.Ref().Name, errors.New("it was edited"))
	}
	return fresh, nil
}

func (l *Live[T]) patch(ctx context.Context, edit func(*T), status bool) error {
	edited := any(any(l.Object).(runtime.Object).DeepCopyObject()).(*T)
	edit(edited)
	if !status && reflect.DeepEqual(l.Object, edited) {
		return nil
	}
	before := *l.Object
	was, is := any(&before).(metav1.Object), any(edited).(metav1.Object)
	if reflect.DeepEqual(was.GetManagedFields(), is.GetManagedFields()) {
		was.SetManagedFields(nil) // Comparing the managed fields would be most of the work of making the patch.
		is.SetManagedFields(nil)
	}
	patch, err := mergePatchFor(&before, edited, l.raw, status)
	if err != nil || len(patch) == 0 {
		return err
	}
	metadata, _ := patch["metadata"].(map[string]any)
	if metadata == nil {
		metadata = map[string]any{}
	}
	metadata["resourceVersion"] = l.Meta().GetResourceVersion()
	patch["metadata"] = metadata
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	request := l.resource.Request(l.client, "PATCH", l.Ref()).
		SetHeader("Content-Type", string(types.MergePatchType)).Body(body)
	if status {
		request = request.SubResource("status")
	}
	body, err = do(ctx, request)
	if err != nil {
		return fmt.Errorf("patch %s %s: %w", l.resource.Kind, l.Ref(), err)
	}
	return l.replace(body)
}

// AddFinalizer makes sure that the object has the finalizer.
func (l *Live[T]) AddFinalizer(ctx context.Context, name string) error {
	if slices.Contains(l.Meta().GetFinalizers(), name) {
		return nil
	}
	return l.Patch(ctx, func(object *T) {
		meta := any(object).(metav1.Object)
		meta.SetFinalizers(append(meta.GetFinalizers(), name))
	})
}

// RemoveFinalizer makes sure that the object, if it still exists, does not have the finalizer.
func (l *Live[T]) RemoveFinalizer(ctx context.Context, name string) error {
	return ignoreNotFound(l.Patch(ctx, func(object *T) {
		meta := any(object).(metav1.Object)
		meta.SetFinalizers(slices.DeleteFunc(meta.GetFinalizers(), func(f string) bool { return f == name }))
	}))
}

// Delete deletes this object, and never a later one of the same name. It succeeds if the object is already gone.
func (l *Live[T]) Delete(ctx context.Context) error {
	return l.DeleteWith(ctx, metav1.DeletePropagationBackground)
}

// DeleteWith is [Live.Delete] with a choice of what happens to the object's dependants.
func (l *Live[T]) DeleteWith(ctx context.Context, policy metav1.DeletionPropagation) error {
	body, err := json.Marshal(metav1.DeleteOptions{
		TypeMeta:      metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"},
		Preconditions: metav1.NewUIDPreconditions(string(l.Meta().GetUID())), PropagationPolicy: &policy,
	})
	if err != nil {
		return err
	}
	_, err = do(ctx, l.resource.Request(l.client, "DELETE", l.Ref()).
		SetHeader("Content-Type", "application/json").Body(body))
	if ignoreNotFound(err) != nil {
		return fmt.Errorf("delete %s %s: %w", l.resource.Kind, l.Ref(), err)
	}
	return nil
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
