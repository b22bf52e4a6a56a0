package view

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Entry is what a table keeps of one object. It is shared, so treat it as read-only.
type Entry[F any] struct {
	kube.Ref
	UID        types.UID
	Generation int64
	// Facts is the zero value if the object could not be decoded.
	Facts F
	// Omitted says that the feed has left the object out. See [View.ReadOmittedWith].
	Omitted bool

	resourceVersion string
}

// Change is what a hook is told. Old is nil for a new object, and New for a deleted one.
type Change[F any] struct {
	kube.Ref
	Old, New *Entry[F]
}

// Entries returns whichever of Old and New exist.
func (c Change[F]) Entries() []*Entry[F] {
	return slices.DeleteFunc([]*Entry[F]{c.Old, c.New}, func(e *Entry[F]) bool { return e == nil })
}

// Edited reports whether the object came, went, or has a new generation, as it does when its deletion begins.
func (c Change[F]) Edited() bool {
	return c.Old == nil || c.New == nil || c.Old.UID != c.New.UID || c.Old.Generation != c.New.Generation
}

// Differs reports whether the object was edited or its facts have changed.
func (c Change[F]) Differs() bool { return c.Edited() || !reflect.DeepEqual(c.Old.Facts, c.New.Facts) }

// Table holds the facts F about every object of one kind. It is safe for concurrent use.
type Table[F any] struct {
	project func(*pitcrewv1.Change) F
	hooks   []func(context.Context, Change[F])
	indexes []func(Change[F])
	// fillable means that the view reads the objects that the feed has left out.
	fillable bool
	// writing orders the changes from the stream and those from Fill.
	writing sync.Mutex
	// readAt holds the resource version of the last live read of each omitted entry.
	readAt map[kube.Ref]string

	mu      sync.RWMutex
	entries map[kube.Ref]*Entry[F]
	stale   map[kube.Ref]*Entry[F]
}

// Of adds a table that keeps what project picks from each object. Objects on the feed are redacted and trimmed.
// A table may therefore not keep a whole object, which someone might render or write back.
func Of[T, F any](v *View, resource kube.Resource[T], project func(*T) F) *Table[F] {
	if facts := reflect.TypeFor[F](); facts == reflect.TypeFor[T]() || facts == reflect.TypeFor[*T]() {
		panic(fmt.Sprintf("a view may not keep whole %s objects; project the facts that you need", resource.Kind))
	}
	added := OfChanges(v, resource.Type, func(change *pitcrewv1.Change) (facts F) {
		if object := new(T); kjson.Unmarshal(change.GetObjectJson(), object) == nil {
			facts = project(object)
		}
		return facts
	})
	added.fillable = v.omitted != nil
	return added
}

// Names adds a table that keeps only which objects exist, and tells its hooks of every change to them.
func Names(v *View, t kube.Type) *Table[struct{}] {
	return OfChanges(v, t, func(*pitcrewv1.Change) struct{} { return struct{}{} })
}

// OfChanges adds a table that keeps what project picks from each object's latest change.
func OfChanges[F any](v *View, t kube.Type, project func(*pitcrewv1.Change) F) *Table[F] {
	added := &Table[F]{project: project, entries: map[kube.Ref]*Entry[F]{}, readAt: map[kube.Ref]string{}}
	v.add(t, added)
	return added
}

// OnChange adds a hook that runs after each change, those of the first snapshot included. It must not block.
func (t *Table[F]) OnChange(hook func(context.Context, Change[F])) { t.hooks = append(t.hooks, hook) }

// Get returns an object's entry, or nil.
func (t *Table[F]) Get(ref kube.Ref) *Entry[F] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.entries[ref]
}

// All returns every entry, by namespace and name.
func (t *Table[F]) All() []*Entry[F] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return sorted(t.entries)
}

// Select returns the entries that match, by namespace and name.
func (t *Table[F]) Select(match func(*Entry[F]) bool) (found []*Entry[F]) {
	t.mu.RLock()
	for _, entry := range t.entries {
		if match(entry) {
			found = append(found, entry)
		}
	}
	t.mu.RUnlock()
	slices.SortFunc(found, compareEntries)
	return found
}

func compareEntries[F any](a, b *Entry[F]) int { return CompareRefs(a.Ref, b.Ref) }

func sorted[F any](entries map[kube.Ref]*Entry[F]) []*Entry[F] {
	return slices.SortedFunc(maps.Values(entries), compareEntries)
}

// CompareRefs orders names as tables and indexes do.
func CompareRefs(a, b kube.Ref) int {
	if a.Namespace != b.Namespace {
		return cmp.Compare(a.Namespace, b.Namespace)
	}
	return cmp.Compare(a.Name, b.Name)
}

func (t *Table[F]) apply(ctx context.Context, change *pitcrewv1.Change) (needsRead bool) {
	ref := kube.Ref{Namespace: change.GetNamespace(), Name: change.GetName()}
	t.writing.Lock()
	defer t.writing.Unlock()
	delete(t.stale, ref)
	delete(t.readAt, ref)
	if change.GetVerb() == pitcrewv1.Verb_VERB_DELETED {
		t.put(ctx, ref, nil)
		return false
	}
	uid := types.UID(change.GetUid())
	old := t.Get(ref)
	sameObject := old != nil && old.UID == uid
	if sameObject && old.resourceVersion == change.GetResourceVersion() && old.Omitted == change.GetObjectOmitted() {
		return false
	}
	entry := &Entry[F]{
		Ref: ref, UID: uid, Generation: change.GetGeneration(), Facts: t.project(change),
		Omitted: change.GetObjectOmitted(), resourceVersion: change.GetResourceVersion(),
	}
	if entry.Omitted && sameObject && t.fillable {
		entry.Facts = old.Facts
	}
	t.put(ctx, ref, entry)
	return entry.Omitted && t.fillable
}

// Fill gives an omitted entry the facts from a live read of its object, and tells the hooks if they are news.
// The view does that by itself, in the background. A handler that has just read the object need not wait for it.
func (t *Table[F]) Fill(ctx context.Context, object metav1.Object, facts F) {
	t.writing.Lock()
	defer t.writing.Unlock()
	old := t.Get(kube.RefOf(object))
	if old == nil || !old.Omitted || old.UID != object.GetUID() {
		return
	}
	version := object.GetResourceVersion()
	if isOlder(version, old.resourceVersion) || isOlder(version, t.readAt[old.Ref]) {
		return
	}
	t.readAt[old.Ref] = version
	if reflect.DeepEqual(old.Facts, facts) {
		return
	}
	filled := *old
	filled.Facts = facts
	t.put(ctx, old.Ref, &filled)
}

// Unread returns the omitted entries that have not been read since their latest change.
func (t *Table[F]) Unread() []*Entry[F] {
	t.writing.Lock()
	defer t.writing.Unlock()
	return t.Select(func(entry *Entry[F]) bool { return entry.Omitted && t.readAt[entry.Ref] == "" })
}

func (t *Table[F]) fillFromJSON(ctx context.Context, object metav1.Object, objectJSON []byte) {
	if t.fillable {
		t.Fill(ctx, object, t.project(&pitcrewv1.Change{ObjectJson: objectJSON}))
	}
}

// isOlder is false if either argument is not a resource version.
func isOlder(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order < 0
}

func (t *Table[F]) put(ctx context.Context, ref kube.Ref, entry *Entry[F]) {
	t.mu.Lock()
	change := Change[F]{Ref: ref, Old: t.entries[ref], New: entry}
	if entry == nil {
		delete(t.entries, ref)
	} else {
		t.entries[ref] = entry
	}
	for _, index := range t.indexes {
		index(change)
	}
	t.mu.Unlock()
	if change.Old != nil || change.New != nil {
		for _, hook := range t.hooks {
			hook(ctx, change)
		}
	}
}

func (t *Table[F]) markStale() {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.stale = maps.Clone(t.entries)
}

func (t *Table[F]) dropStale(ctx context.Context) {
	t.writing.Lock()
	defer t.writing.Unlock()
	for ref := range t.stale {
		delete(t.readAt, ref)
		t.put(ctx, ref, nil)
	}
	t.stale = nil
}
