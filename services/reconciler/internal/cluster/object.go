package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// These list the labels and annotations that we have set on an object, so that we can take them off again and leave
// those of others alone.
const (
	annotationOwnLabels      = "pitcrew.dev/labels"
	annotationOwnAnnotations = "pitcrew.dev/annotations"
)

// objects holds live objects of one kind, by name.
type objects[T any] map[string]*kube.Live[T]

func list[T any](ctx context.Context, client *kube.Client, kind kube.Resource[T], namespace, selector string) (objects[T], error) {
	lives, err := kind.List(ctx, client, namespace, selector)
	found := objects[T]{}
	for _, live := range lives {
		found[live.Meta().GetName()] = live
	}
	return found, err
}

// lives returns the objects in the order of their names.
func (o objects[T]) lives() []*kube.Live[T] {
	return slices.SortedFunc(maps.Values(o), func(a, b *kube.Live[T]) int { return strings.Compare(a.Meta().GetName(), b.Meta().GetName()) })
}

func (o objects[T]) all() []*T {
	all := make([]*T, 0, len(o))
	for _, live := range o.lives() {
		all = append(all, live.Object)
	}
	return all
}

// get returns an object, or nil.
func (o objects[T]) get(name string) *T {
	if live := o[name]; live != nil {
		return live.Object
	}
	return nil
}

func (o objects[T]) keep(wanted func(*T) bool) {
	maps.DeleteFunc(o, func(_ string, live *kube.Live[T]) bool { return !wanted(live.Object) })
}

// ensure creates want, or brings the object of its name in line: its metadata here, and the rest through update,
// which may be nil. It writes nothing if that changes nothing, and never touches an object that is someone else's.
func ensure[T any](ctx context.Context, client *kube.Client, kind kube.Resource[T], have objects[T], want *T, update func(*T)) error {
	wanted := any(want).(metav1.Object)
	live := have[wanted.GetName()]
	if live == nil {
		adoptMeta(wanted, wanted)
		created, err := kind.Create(ctx, client, want)
		if err == nil {
			have[wanted.GetName()] = created
		}
		if !apierrors.IsAlreadyExists(err) {
			return err
		}
		if live, _ = kind.Get(ctx, client, kube.RefOf(wanted)); live == nil {
			return err
		}
	}
	if !ownedAlike(live.Meta(), wanted) {
		return fault.Waiting(reason.NameTaken, fmt.Sprintf("%s %s exists and belongs to something else", kind.Kind, wanted.GetName()), "delete it, or give ours another name").After(recheck)
	}
	have[wanted.GetName()] = live
	return live.Patch(ctx, func(object *T) {
		if update != nil {
			update(object)
		}
		adoptMeta(any(object).(metav1.Object), wanted)
	})
}

// ownedAlike reports whether have has the controller that want has, or has none and is labelled as want is, as after
// a restore or a deletion with --cascade=orphan.
func ownedAlike(have, want metav1.Object) bool {
	if owner := metav1.GetControllerOfNoCopy(have); owner != nil {
		return owner.UID == metav1.GetControllerOfNoCopy(want).UID
	}
	same := func(label string) bool { return have.GetLabels()[label] == want.GetLabels()[label] }
	return same(core.LabelCluster) && same(core.LabelAppManagedBy)
}

func adoptMeta(have, want metav1.Object) {
	if metav1.GetControllerOfNoCopy(have) == nil {
		have.SetOwnerReferences(append(have.GetOwnerReferences(), want.GetOwnerReferences()...))
	}
	wantedAnnotations := maps.Clone(want.GetAnnotations())
	delete(wantedAnnotations, annotationOwnLabels)
	delete(wantedAnnotations, annotationOwnAnnotations)

	was := have.GetAnnotations()
	labels, labelKeys := replaceOwn(have.GetLabels(), want.GetLabels(), was[annotationOwnLabels])
	annotations, annotationKeys := replaceOwn(was, wantedAnnotations, was[annotationOwnAnnotations])
	for name, keys := range map[string]string{annotationOwnLabels: labelKeys, annotationOwnAnnotations: annotationKeys} {
		if annotations[name] = keys; keys == "" {
			delete(annotations, name)
		}
	}
	have.SetLabels(labels)
	have.SetAnnotations(annotations)
}

// replaceOwn returns have with want in place of the keys that were ours, and the keys to remember. Those that every
// object of ours has for life need no remembering.
func replaceOwn(have, want map[string]string, own string) (map[string]string, string) {
	next := map[string]string{}
	maps.Copy(next, have)
	for key := range strings.SplitSeq(own, ",") {
		delete(next, key)
	}
	maps.Copy(next, want)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key string) bool {
		return strings.HasPrefix(key, core.Group+"/") ||
			slices.Contains([]string{core.LabelAppName, core.LabelAppInstance, core.LabelAppComponent, core.LabelAppManagedBy}, key)
	})
	return next, strings.Join(keys, ",")
}

// discard deletes those of the objects that are unwanted and that the cluster or one of its nodes controls.
func discard[T any](ctx context.Context, p *pass, have objects[T], unwanted func(*T) bool) error {
	for _, live := range have.lives() {
		if p.controls(live.Meta()) && !live.Deleting() && unwanted(live.Object) {
			if err := live.Delete(ctx); err != nil {
				return err
			}
			delete(have, live.Meta().GetName())
		}
	}
	return nil
}

func (p *pass) controls(object metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && (owner.UID == p.c.UID || owner.UID == optional.OrZero(p.nodes.get(owner.Name)).UID)
}

// setKey sets a key in a map that may be nil, or deletes it if the value is empty.
func setKey(m *map[string]string, key, value string) {
	switch {
	case value == "":
		delete(*m, key)
	case *m == nil:
		*m = map[string]string{key: value}
	default:
		(*m)[key] = value
	}
}
