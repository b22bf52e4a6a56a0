package feed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

func TestAGapShowsAndADuplicateIsNone(t *testing.T) {
	seen := lastSeen{}
	note := func(previous, id string) bool {
		return seen.note(&pitcrewv1.Change{Name: "a", PreviousId: previous, Id: id})
	}
	assert.Equal(t, []bool{false, false, false, true}, []bool{
		note("0", "1"), note("1", "2"), note("1", "2"), note("3", "4"),
	})
}

func TestWhenAReaderMustStartOver(t *testing.T) {
	stream := Extent{Incarnation: "a", Horizon: 10, Last: 20}
	for cursor, starts := range map[Cursor]bool{{}: true, {"b", 15}: true, {"a", 21}: true, {"a", 9}: true,
		{"a", 10}: false, {"a", 20}: false} {
		assert.Equal(t, starts, stream.resetReason(cursor) != "", cursor)
	}
}

func TestFiltersNeverOverlapOrWiden(t *testing.T) {
	assert.Equal(t, []string{"pitcrew.v1.checkpoint.garagekey", "pitcrew.v1.change.garagekey.%2A.%3E.*"},
		Filter{Kinds: []string{"GarageKey", "garagekey"}, Namespace: "*", Name: ">"}.subjects(nil))
}
