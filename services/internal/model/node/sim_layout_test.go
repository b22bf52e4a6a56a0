package node_test

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/internal/model/layout"
)

const (
	partitions = 6
	maxObjects = 24
)

// objectSet has a bit for each object. An object is a row in the object table, a block, and a reference to that block.
type objectSet uint32

// rowsIn and blocksIn say which objects each partition has the rows and the blocks of. Garage places a row by its
// bucket, of which there are two, and a block and its reference by the block's hash.
var rowsIn, blocksIn = func() (rows, blocks [partitions]objectSet) {
	for i := range maxObjects {
		rows[i%2] |= 1 << i
		blocks[(i+2)%partitions] |= 1 << i
	}
	return rows, blocks
}()

// version is one version of the layout. It never changes.
type version struct {
	layout.Layout
	holders [partitions][]string
}

// share returns the objects whose rows, and whose blocks, a node should hold.
func (v *version) share(id string) (rows, blocks objectSet) {
	for p, holders := range v.holders {
		if slices.Contains(holders, id) {
			rows, blocks = rows|rowsIn[p], blocks|blocksIn[p]
		}
	}
	return rows, blocks
}

// next returns the version that a change makes, or nil if that has too few storage nodes.
// Like Garage, it moves as few partitions as an even spread allows.
func (v *version) next(change []layout.RoleChange, factor int) *version {
	next := &version{Layout: layout.Layout{Version: v.Version + 1, Roles: slices.Clone(v.Roles)}}
	for _, c := range change {
		next.Roles = slices.DeleteFunc(next.Roles, func(role layout.Role) bool { return role.ID == c.ID })
		if !c.Remove {
			next.Roles = append(next.Roles, c.Role)
		}
	}
	slices.SortFunc(next.Roles, func(a, b layout.Role) int { return strings.Compare(a.ID, b.ID) })
	var storage []string
	for _, role := range next.Roles {
		if role.Stores() {
			storage = append(storage, role.ID)
		}
	}
	if len(storage) < factor {
		return nil
	}

	load := map[string]int{}
	for p, holders := range v.holders {
		for _, id := range holders {
			if next.Role(id).Stores() {
				next.holders[p] = append(next.holders[p], id)
				load[id]++
			}
		}
	}
	byLoad := func(a, b string) int { return cmp.Compare(load[a], load[b]) }
	leastLoaded := func(p int) string {
		others := slices.DeleteFunc(slices.Clone(storage), func(id string) bool { return slices.Contains(next.holders[p], id) })
		return slices.MinFunc(others, byLoad)
	}
	for p := range next.holders {
		for len(next.holders[p]) < factor {
			id := leastLoaded(p)
			next.holders[p] = append(next.holders[p], id)
			load[id]++
		}
	}
	for p, holders := range next.holders {
		for i := 0; i < factor && len(storage) > factor; i++ {
			if to := leastLoaded(p); load[holders[i]] > load[to]+1 {
				load[holders[i]]--
				load[to]++
				holders[i] = to
			}
		}
	}
	return next
}

// layoutHistory is the layout that the nodes share, with how far each has come towards its newest version.
type layoutHistory struct {
	// active holds the versions that are in use, and retired those before them. Both have the oldest first.
	active, retired []*version
	staged          []layout.RoleChange
	acked, synced   map[string]int64
}

func (h *layoutHistory) current() *version { return h.active[len(h.active)-1] }

// tracked returns the nodes that have a role in a version that is in use.
func (h *layoutHistory) tracked() (ids []string) {
	for _, v := range h.active {
		for _, role := range v.Roles {
			if !slices.Contains(ids, role.ID) {
				ids = append(ids, role.ID)
			}
		}
	}
	return ids
}

// ackedByAll returns the newest version that every node has heard of. A sync counts only for that one.
func (h *layoutHistory) ackedByAll() int64 {
	least := h.current().Version
	if len(h.active) > 1 {
		for _, id := range h.tracked() {
			least = min(least, max(h.acked[id], h.active[0].Version))
		}
	}
	return least
}

// syncedByQuorum reports whether, in every version in use, a quorum of each partition's holders has synced to v.
func (h *layoutHistory) syncedByQuorum(v int64, quorum int) bool {
	for _, active := range h.active {
		for _, holders := range active.holders {
			if countOf(holders, func(id string) bool { return h.synced[id] >= v }) < quorum {
				return false
			}
		}
	}
	return true
}

func (h *layoutHistory) apply(next *version) {
	if h.current().Version == 0 {
		h.active = nil
	}
	h.active, h.staged = append(h.active, next), nil
}

// gossip spreads the layout among the nodes that see one another, and retires the versions that are done with.
func (g *garage) gossip() {
	current := g.current()
	for _, m := range g.machines {
		if m.process == nil {
			continue
		}
		informs := func(peer *machine) bool { return peer.metadata.layout == current && g.sees(m, peer) }
		if slices.ContainsFunc(g.machines, informs) {
			m.metadata.layout, g.acked[m.id()] = current, current.Version
		}
	}
	// Each node that stays must confirm that the others have synced, so one that is away keeps the old versions in use.
	confirms := func(role layout.Role) bool {
		m := g.running(role.ID)
		return m != nil && m.metadata.layout == current && (g.inMesh(m) || len(current.Roles) == 1)
	}
	if len(g.active) > 1 && countOf(current.Roles, confirms) == len(current.Roles) &&
		g.syncedByQuorum(current.Version, g.quorum()) {
		g.retired = append(g.retired, g.active[:len(g.active)-1]...)
		g.active = []*version{current}
	}
}

// skipDeadNodes is Garage's call of that name. With allowMissingData it takes every node to have synced, dead or not.
func (g *garage) skipDeadNodes(through *machine, allowMissingData bool) {
	for _, id := range g.tracked() {
		if allowMissingData || !g.sees(through, g.running(id)) {
			g.acked[id] = g.current().Version
		}
		if allowMissingData {
			g.synced[id] = g.current().Version
		}
	}
}

// status is a node's answer to GetClusterStatus.
func (g *garage) status(m *machine) *layout.Status {
	known := m.metadata.layout
	status := &layout.Status{LayoutVersion: known.Version, Nodes: make([]layout.Node, 0, len(g.machines))}
	add := func(id string, draining bool) {
		if status.Node(id).ID == "" {
			status.Nodes = append(status.Nodes,
				layout.Node{ID: id, IsUp: g.sees(m, g.running(id)), Role: known.Role(id), Draining: draining})
		}
	}
	for _, role := range known.Roles {
		add(role.ID, false)
	}
	for _, old := range g.active[:len(g.active)-1] {
		for _, role := range old.Roles {
			if known == g.current() && role.Stores() {
				add(role.ID, true)
			}
		}
	}
	for _, peer := range g.machines {
		if g.sees(m, peer) {
			add(peer.id(), false)
		}
	}
	return status
}

// layoutOf is a node's answer to GetClusterLayout and GetClusterLayoutHistory.
func (g *garage) layoutOf(m *machine) (*layout.Layout, *layout.History) {
	have := m.metadata.layout.Layout
	history := &layout.History{CurrentVersion: have.Version, MinAck: have.Version}
	if m.metadata.layout != g.current() {
		return &have, history
	}
	have.StagedRoles = g.staged
	if len(g.active) > 1 {
		history.MinAck, history.Trackers = g.ackedByAll(), map[string]layout.Tracker{}
		for _, id := range g.tracked() {
			history.Trackers[id] = layout.Tracker{Ack: g.acked[id], Sync: g.synced[id]}
		}
	}
	return &have, history
}

// health is a node's answer to GetClusterHealth.
func (g *garage) health(m *machine) *layout.Health {
	health := &layout.Health{Status: layout.Healthy}
	for _, holders := range m.metadata.layout.holders {
		switch up := countOf(holders, func(id string) bool { return g.sees(m, g.running(id)) }); {
		case up < g.quorum():
			return &layout.Health{Status: layout.Unavailable}
		case up < len(holders):
			health.Status = layout.Degraded
		}
	}
	return health
}

func countOf[T any](items []T, match func(T) bool) (count int) {
	for _, item := range items {
		if match(item) {
			count++
		}
	}
	return count
}
