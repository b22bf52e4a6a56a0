package feed

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAKindThatDoesNotExistIsRefusedBeforeAnythingIsRead(t *testing.T) {
	for _, filter := range []Filter{
		{Kinds: []string{"Bucket"}},
		{Kinds: []string{"GarageKey", "garagebuckets"}},
		{Kinds: []string{"Pod"}},
		{Stream: Legacy, Kinds: []string{"Cluster"}},
	} {
		says := `no kind "` + filter.Kinds[len(filter.Kinds)-1] + `"; use one of GarageCluster, `
		assert.ErrorContains(t, Follow(t.Context(), nil, FollowConfig{Filter: filter}, nil), says)
		assert.ErrorContains(t, Consume(t.Context(), nil, ConsumeConfig{Durable: "a", Filter: filter}, nil), says)
	}
}

func TestAKindMayBeInAnyCaseOrEmptyOrOfAnotherStream(t *testing.T) {
	assert.NoError(t, Filter{Kinds: []string{"garagebucket", "GARAGEKEY", ""}}.Validate())
	assert.NoError(t, Filter{Stream: Stream{Name: "OTHER", Root: "other"}, Kinds: []string{"Pod"}}.Validate())
}
