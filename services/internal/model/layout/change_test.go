package layout

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func storage(id, zone string, tags ...string) Role {
	return Role{ID: id, Zone: zone, Capacity: new(int64(1024)), Tags: tags}
}

func gateway(id, zone string, tags ...string) Role {
	return Role{ID: id, Zone: zone, Tags: tags}
}

func give(role Role) RoleChange { return RoleChange{Role: role} }

func remove(id string) RoleChange {
	return RoleChange{Role: Role{ID: id}, Remove: true}
}

func TestPlan(t *testing.T) {
	have := &Layout{
		Version: 1, Roles: []Role{
			storage("a", "x", "1", "2"), storage("b", "x"), storage("c", "y", "t"), gateway("g", "x"),
		},
	}
	bigger := storage("b", "x")
	bigger.Capacity = new(int64(2048))
	for name, tc := range map[string]struct {
		members   []Member
		unsettled bool
		want      []RoleChange
	}{
		"tags compare as a set": {
			members: []Member{{Role: storage("a", "x", "2", "1"), Intent: Serve}},
		},
		"roles of others are left alone": {},
		"a held node is given nothing":   {members: []Member{{Role: storage("n", "x"), Intent: Hold}}},
		"a storage node is never made a gateway by its spec": {
			members: []Member{{Role: gateway("b", "x"), Intent: Serve}},
		},
		"leaving never removes a role that stores": {
			members: []Member{{Role: storage("b", "x"), Intent: Leave}},
		},
		"new nodes come in the order of their ids": {
			members: []Member{{Role: storage("n", "x"), Intent: Serve}, {Role: storage("m", "x"), Intent: Serve}},
			want:    []RoleChange{give(storage("m", "x")), give(storage("n", "x"))},
		},
		"a new capacity is a change": {
			members: []Member{{Role: bigger, Intent: Serve}}, want: []RoleChange{give(bigger)},
		},
		"a drained node becomes a gateway": {
			members: []Member{{Role: storage("b", "x"), Intent: Drain}},
			want:    []RoleChange{give(gateway("b", "x"))},
		},
		"the last node of a zone becomes a gateway in another": {
			members: []Member{{Role: storage("c", "y"), Intent: Drain}},
			want:    []RoleChange{give(gateway("c", "x", "t"))},
		},
		"draining it again changes nothing": {members: []Member{{Role: gateway("g", "x"), Intent: Drain}}},
		"a gateway leaves": {
			members: []Member{{Role: gateway("g", "x"), Intent: Leave}}, want: []RoleChange{remove("g")},
		},
		"a lost node that has no role is no change": {members: []Member{{Role: storage("n", "x"), Intent: Lose}}},
		"only urgent changes pass a version that has not settled": {
			members: []Member{
				{Role: storage("n", "x"), Intent: Serve}, {Role: storage("a", "x"), Intent: Drain},
				{Role: storage("b", "x"), Intent: Lose, Urgent: true},
			},
			unsettled: true, want: []RoleChange{remove("b")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, Change{Roles: tc.want}, Plan(tc.members, nil, have, !tc.unsettled))
		})
	}

	t.Run("zone redundancy is set only when it differs", func(t *testing.T) {
		assert.True(t, Plan(nil, new(ZoneRedundancy(0)), have, true).Empty())
		assert.Equal(t, `zone redundancy is {"atLeast":2}`, Plan(nil, new(ZoneRedundancy(2)), have, true).String())
	})
}

func TestStagedChangesAreToldApartByContent(t *testing.T) {
	ours := Change{Roles: []RoleChange{give(storage("n", "x", "1", "2"))}}
	have := &Layout{
		Roles: []Role{storage("a", "x")},
		StagedRoles: []RoleChange{
			give(storage("n", "x", "2", "1")), give(storage("m", "x")), remove("a"), remove("never"),
		},
		StagedParameters: &Parameters{ZoneRedundancy: 1},
	}
	assert.Equal(t, Change{Roles: []RoleChange{give(storage("m", "x")), remove("a")},
		Parameters: have.StagedParameters}, Staged(have).Except(ours.Digests()))
	assert.False(t, Change{Roles: []RoleChange{give(storage("n", "other", "1", "2"))}}.Except(ours.Digests()).
		Empty(), "the same node with another role is not ours")
	assert.Equal(t, 2, Staged(have).StorageNodes(have))
}

func TestHistory(t *testing.T) {
	stores, relays := new(storage("", "x")), new(gateway("", "x"))
	done, acked, silent := Tracker{Ack: 2, Sync: 2}, Tracker{Ack: 2, Sync: 1},
		Tracker{Ack: 1, Sync: 1}
	for name, tc := range map[string]struct {
		a, b      Tracker
		second    Node
		lost      []string
		unsettled []string
		skip      bool
	}{
		"a node that has not synced holds it up": {
			a: done, b: acked, second: Node{IsUp: true, Role: stores}, unsettled: []string{"b"},
		},
		"all synced is not enough while peers can say": {
			a: done, b: done, second: Node{IsUp: true, Role: stores}, unsettled: []string{"a", "b"},
		},
		"a lone node settles when it has synced": {a: done, b: acked},
		"a stopped gateway is skipped": {
			a: acked, b: silent, second: Node{Role: relays}, unsettled: []string{"b"}, skip: true,
		},
		"a storage node that is down is waited for": {
			a: acked, b: silent, second: Node{Role: stores}, unsettled: []string{"b"},
		},
		"so is a removed one": {
			a: acked, b: silent, second: Node{Draining: true}, unsettled: []string{"b"},
		},
		"unless it is acknowledged as lost": {
			a: acked, b: silent, second: Node{Draining: true}, lost: []string{"b"},
			unsettled: []string{"b"}, skip: true,
		},
		"its missing metadata is never waved through": {
			a: done, b: acked, second: Node{Draining: true}, lost: []string{"b"}, unsettled: []string{"b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tc.second.ID = "b"
			status := &Status{Nodes: []Node{{ID: "a", IsUp: true, Role: stores}, tc.second}}
			history := &History{CurrentVersion: 2, Trackers: map[string]Tracker{"a": tc.a, "b": tc.b}}
			assert.Equal(t, tc.unsettled, Unsettled(history, status))
			assert.Equal(t, tc.skip, CanSkipDeadNodes(history, status, tc.lost))
		})
	}
	assert.Empty(t, Unsettled(&History{CurrentVersion: 2}, &Status{}),
		"no trackers means that no version is draining")
}
