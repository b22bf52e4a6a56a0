package access

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

func drawPair(t *rapid.T, id string) Pair {
	buckets := rapid.SampledFrom([]string{"declared", "global", "made", "also-made"})
	rights := rapid.Custom(func(t *rapid.T) v1beta1.Access {
		return v1beta1.Access{Read: rapid.Bool().Draw(t, "read"), Write: rapid.Bool().Draw(t, "write")}
	})
	return Pair{
		ID:        id,
		StoredKey: StoredKey{Rights: rapid.MapOf(buckets, rights).Draw(t, "rights"), CreateBucket: rapid.Bool().Draw(t, "creates")},
		Aliases:   rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), buckets).Draw(t, "aliases"),
	}
}

// take does to the pairs what Garage would, which refuses a local alias that is in use.
func (p *Pairs) take(t require.TestingT, step PairStep) {
	of := map[string]*Pair{p.Main.ID: &p.Main, p.Other.ID: &p.Other}
	switch step := step.(type) {
	case SetRights:
		of[step.KeyID].Rights[step.BucketID] = step.Want
	case SetCreateBucket:
		of[step.KeyID].CreateBucket = step.Allowed
	case SetAlias:
		if aliases := of[step.KeyID].Aliases; step.Present {
			require.NotContains(t, aliases, step.Alias)
			aliases[step.Alias] = step.BucketID
		} else {
			delete(aliases, step.Alias)
		}
	}
}

func TestAligningEndsWithEqualRightsAndLosesNoBucket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Pairs{Main: drawPair(t, "new"), Other: drawPair(t, "old"), Nameless: sets.New("made", "also-made")}
		before, othersBuckets := maps.Clone(p.Main.Rights), slices.Collect(maps.Values(p.Other.Aliases))
		mainsBuckets := slices.Collect(maps.Values(p.Main.Aliases))
		// One step at a time, as if the adapter were killed after each.
		for round := 0; ; round++ {
			require.Less(t, round, 30, "aligning does not end")
			a := KeyState{}.Align(p)
			steps := slices.Concat(a.Revocations, a.Rescues, a.Copies)
			if len(steps) == 0 {
				break
			}
			p.take(t, steps[0])
		}
		assert.Equal(t, p.Main.CreateBucket, p.Other.CreateBucket)
		for _, id := range []string{"declared", "global", "made", "also-made"} {
			assert.Equal(t, p.Main.Rights[id], p.Other.Rights[id], id)
			if p.Nameless.Has(id) && slices.Contains(othersBuckets, id) && !slices.Contains(mainsBuckets, id) {
				assert.Contains(t, slices.Collect(maps.Values(p.Main.Aliases)), id, "deleting the old pair would take its one name")
			} else {
				assert.Equal(t, before[id], p.Main.Rights[id], "the main pair gains nothing else from the old one")
			}
		}
	})
}

func TestAnIncomingPairLosesOnlyWhatPitcrewGave(t *testing.T) {
	read := v1beta1.Access{Read: true}
	incoming := Pair{ID: "new", StoredKey: StoredKey{Rights: map[string]v1beta1.Access{"withdrawn": read, "its-own": read}}}
	a := KeyState{InStatus: Given{Buckets: []string{"withdrawn"}}}.Align(Pairs{Other: incoming, Incoming: true})
	assert.Equal(t, Alignment{Revocations: []PairStep{SetRights{KeyID: "new", BucketID: "withdrawn", Have: read}}}, a)
}
