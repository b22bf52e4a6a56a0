package room

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// object has a message of 100 bytes at each sequence. A negative sequence is a deletion.
func object(namespace string, sequences ...int) Object {
	o := Object{Namespace: namespace}
	for _, sequence := range sequences {
		o.Messages = append(o.Messages, Message{Sequence: uint64(max(sequence, -sequence)), Size: 100, Tombstone: sequence < 0})
	}
	return o
}

func sequences(messages []Message) (list []int) {
	for _, m := range messages {
		list = append(list, int(m.Sequence))
	}
	return list
}

func TestTrim(t *testing.T) {
	const limit = 800 // A trim leaves five messages, and more than six of state are too many.
	for name, tc := range map[string]struct {
		objects             []Object
		history, tombstones []int
	}{
		"what fits is left alone": {objects: []Object{object("a", 1, 2, 3), object("b", 4, 5)}},
		"the largest namespace loses its oldest history": {
			objects: []Object{object("quiet", 1, 2), object("noisy", 3, 4, 5, 6, 7, 8)},
			history: []int{3, 4, 5},
		},
		"a namespace gains nothing by having many objects": {
			objects: []Object{object("quiet", 1, 2), object("noisy", 3, 4), object("noisy", 5, 6)},
			history: []int{3, 5},
		},
		"within a namespace, the largest object loses first": {
			objects: []Object{object("a", 1, 2), object("a", 3, 4, 5, 6, 7)},
			history: []int{3, 4},
		},
		"the deletion of a name that is used again goes last": {
			objects: []Object{object("a", -1, 2, 3, 4, 5, 6, 7)},
			history: []int{2, 3},
		},
		"latest states and tombstones stay, even above the target": {
			objects: []Object{
				object("a", 1, -2), object("a", -3), object("a", -4), object("a", 5, 6), object("b", 7), object("b", 8),
			},
			history: []int{1, 5},
		},
		"a flood of tombstones loses its own oldest": {
			objects: []Object{
				object("quiet", -1), object("quiet", 2), object("noisy", 3, -4), object("noisy", -5), object("noisy", -6),
				object("noisy", -7), object("noisy", -8),
			},
			history: []int{3}, tombstones: []int{4, 5},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := Trim(tc.objects, limit)
			assert.Equal(t, tc.history, sequences(plan.History))
			assert.Equal(t, tc.tombstones, sequences(plan.Tombstones))
			left := -len(tc.history) - len(tc.tombstones)
			for _, o := range tc.objects {
				left += len(o.Messages)
			}
			assert.EqualValues(t, 100*left, plan.Left)
		})
	}
}

func TestShares(t *testing.T) {
	const limit = 2400
	ours, theirs := Account{Namespace: "ours"}, Account{Namespace: "theirs"}
	for name, tc := range map[string]struct {
		used     map[Account]int64
		replaced int64
		want     Allowance
	}{
		"alone, a namespace has an eighth and a sixth": {want: Allowance{300, 400}},
		"what it holds counts":                         {map[Account]int64{ours: 250}, 0, Allowance{50, 150}},
		"what the change replaces does not":            {map[Account]int64{ours: 250}, 200, Allowance{250, 350}},
		"another namespace makes the share smaller":    {map[Account]int64{theirs: 120}, 0, Allowance{270, 360}},
		"however much it holds, only by a third":       {map[Account]int64{theirs: 2000}, 0, Allowance{200, 266}},
	} {
		shares := NewShares(limit)
		for account, bytes := range tc.used {
			shares.Add(account, bytes)
		}
		assert.Equal(t, tc.want, shares.Allowance(ours, tc.replaced), name)
	}
}

func TestAnyNumberOfNamespacesFillAtMostHalfOfTheStream(t *testing.T) {
	const limit = 1 << 20
	shares, total := NewShares(limit), int64(0)
	for i := range 1000 {
		account := Account{Namespace: fmt.Sprint(i % 100), Deleted: i%3 == 0}
		taken := max(0, shares.Allowance(account, 0).WithSummary)
		shares.Add(account, taken)
		total += taken
	}
	assert.InDelta(t, limit/2-50, total, 50)
}
