package work

import (
	"cmp"
	"container/list"
	"maps"
	"slices"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Shares divides a loop's workers into pools, so that passes which hang in one pool hold up no other.
// The zero value is a single pool.
type Shares struct {
	// Of says where a name belongs. It is called under the queue's lock, so it must be quick and add to no queue.
	Of func(kube.Ref) Share
	// Spare is how many workers each pool has beyond [Loop.Workers]. A spare worker takes only a pass whose namespace
	// has no other of that priority running in the pool. So one namespace's long passes cannot fill a pool.
	Spare int
	// PerOwner bounds the passes that one namespace has running in all the pools of one owner, since an owner can make
	// any number of pools. Zero means no bound.
	PerOwner int
}

// Share is the part of a loop's workers that serves a name.
type Share struct {
	// Pool names the workers. Owner is the namespace that can make their passes hang.
	Pool, Owner string
}

// ByNamespace is a [Shares.Of] that gives each namespace a pool.
func ByNamespace(ref kube.Ref) Share {
	return Share{Pool: "namespace " + ref.Namespace, Owner: ref.Namespace}
}

// turns decides which name gets the next worker. The queue's lock guards it.
type turns struct {
	workers int
	shares  Shares
	// The maps hold only the lines that have a name waiting or running, and the pools of those lines.
	lines map[lineKey]*line
	pools map[string]*pool
	// owned counts the running passes that Shares.PerOwner bounds.
	owned map[ownedKey]int
	// clock orders events. It goes up by one for each.
	clock int64
}

type lineKey struct {
	Share
	namespace string
	priority  priority
}

type ownedKey struct{ namespace, owner string }

func (k lineKey) owned() ownedKey { return ownedKey{k.namespace, k.Owner} }

// line holds one namespace's names of one priority and share, oldest first.
type line struct {
	lineKey
	pool    *pool
	names   list.List
	running int
	// formed and served are the clock when the line was made, and when a name was last taken from it.
	formed, served int64
}

type pool struct {
	// lines counts the pool's lines, and userLines those that are not of sweeps.
	lines, userLines int
	running          int
	// servedOrdinary is the clock when a pass that is not urgent last started.
	servedOrdinary int64
	sweepOverdue   bool
}

func newTurns() turns {
	return turns{lines: map[lineKey]*line{}, pools: map[string]*pool{}, owned: map[ownedKey]int{}}
}

func (t *turns) tick() int64 {
	t.clock++
	return t.clock
}

func (t *turns) keyOf(it *item) lineKey {
	key := lineKey{namespace: it.ref.Namespace, priority: it.wanted}
	if t.shares.Of != nil {
		key.Share = t.shares.Of(it.ref)
	}
	return key
}

// file puts a name at the end of the line where it belongs. It returns false if the name already waits in that line.
func (t *turns) file(it *item) (moved bool) {
	key, old := t.keyOf(it), it.line
	if old != nil && old.lineKey == key {
		return false
	}
	if old != nil {
		old.names.Remove(it.place)
		defer t.dropIfIdle(old)
	}
	it.line = t.lineFor(key)
	it.place = it.line.names.PushBack(it)
	return true
}

func (t *turns) lineFor(key lineKey) *line {
	if l := t.lines[key]; l != nil {
		return l
	}
	if t.pools[key.Pool] == nil {
		t.pools[key.Pool] = new(pool)
	}
	l := &line{lineKey: key, pool: t.pools[key.Pool], formed: t.tick()}
	t.lines[key] = l
	l.pool.lines++
	if l.priority != sweep {
		l.pool.userLines++
	}
	return l
}

func (t *turns) dropIfIdle(l *line) {
	if l.names.Len() > 0 || l.running > 0 {
		return
	}
	delete(t.lines, l.lineKey)
	l.pool.lines--
	if l.priority != sweep {
		l.pool.userLines--
	}
	if l.pool.lines == 0 {
		delete(t.pools, l.Pool)
	}
}

// waiting returns the names in all lines, those of the oldest line first.
func (t *turns) waiting() (items []*item) {
	byAge := func(a, b *line) int { return cmp.Compare(a.formed, b.formed) }
	for _, l := range slices.SortedFunc(maps.Values(t.lines), byAge) {
		for place := l.names.Front(); place != nil; place = place.Next() {
			items = append(items, place.Value.(*item))
		}
	}
	return items
}

// markBusy adds the pools in which users' changes wait or run.
func (t *turns) markBusy(busy map[string]bool) {
	for name, p := range t.pools {
		if p.userLines > 0 {
			busy[name] = true
		}
	}
}

// take gives a worker to the name whose turn it is, or returns nil. busy holds the pools that joined queues are using.
func (t *turns) take(busy map[string]bool) *item {
	for l := t.next(busy); l != nil; l = t.next(busy) {
		it := l.names.Front().Value.(*item)
		moved := t.file(it) // Its share may have changed while it waited.
		if !moved {
			t.start(it)
			return it
		}
	}
	return nil
}

func (t *turns) start(it *item) {
	l := it.line
	l.names.Remove(it.place)
	it.running, l.served = true, t.tick()
	l.running++
	l.pool.running++
	t.owned[l.owned()]++
	if l.priority != urgent {
		l.pool.servedOrdinary = l.served
	}
	if l.priority == sweep {
		l.pool.sweepOverdue = false
	}
}

// finish frees a name's worker, and files the name again if another pass has been asked for.
func (t *turns) finish(it *item) {
	l := it.line
	it.running, it.line = false, nil
	l.running--
	l.pool.running--
	t.owned[l.owned()]--
	if t.owned[l.owned()] == 0 {
		delete(t.owned, l.owned())
	}
	if it.wanted != 0 {
		t.file(it)
	}
	t.dropIfIdle(l)
}

// next returns the line whose turn it is, or nil if no line may start a pass.
func (t *turns) next(busy map[string]bool) *line {
	best := t.first(func(l *line) bool { return t.mayStart(l, busy) })
	if best == nil || !best.repeatsUrgent() {
		return best
	}
	passedOver := t.first(func(l *line) bool {
		return l.pool == best.pool && l.priority != urgent && l.namespace != best.namespace && t.mayStart(l, busy)
	})
	return cmp.Or(passedOver, best)
}

func (t *turns) first(eligible func(*line) bool) (best *line) {
	for _, l := range t.lines {
		if eligible(l) && (best == nil || l.goesBefore(best)) {
			best = l
		}
	}
	return best
}

func (t *turns) mayStart(l *line, busy map[string]bool) bool {
	workers := t.workers
	if l.running == 0 {
		workers += t.shares.Spare
	}
	switch {
	case l.names.Len() == 0, l.pool.running >= workers:
		return false
	case t.shares.PerOwner > 0 && t.owned[l.owned()] >= t.shares.PerOwner:
		return false
	case l.priority == sweep:
		return l.pool.sweepOverdue || l.pool.running == 0 && l.pool.userLines == 0 && !busy[l.Pool]
	}
	return true
}

// repeatsUrgent reports whether the line is urgent, and has had a turn since its pool last started other work.
func (l *line) repeatsUrgent() bool { return l.priority == urgent && l.served > l.pool.servedOrdinary }

// goesBefore prefers urgent lines, then the line with fewer workers, and then the line that has waited longer.
func (l *line) goesBefore(other *line) bool {
	return cmp.Or(
		cmp.Compare(l.rank(), other.rank()),
		cmp.Compare(l.running, other.running),
		cmp.Compare(max(l.formed, l.served), max(other.formed, other.served)),
	) < 0
}

func (l *line) rank() int {
	switch {
	case l.repeatsUrgent():
		return 1
	case l.priority == urgent:
		return 0
	}
	return 2
}
