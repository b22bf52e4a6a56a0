package query

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

func TestTheObjectThatAMessageNamesIsTheOneToFollow(t *testing.T) {
	for message, want := range map[string][]string{
		"spec.bucketPermissions[1].bucketRef names GarageBucket team/ab, which does not exist; create it": {"ab"},
		"a bucket is missing": {"a", "ab"},
	} {
		var have []string
		for _, r := range blamed(&pb.ExplainStep{Reason: "BucketNotFound", Message: message}, []*pb.Reference{
			{Kind: core.KindCluster, Namespace: "team", Name: "ab"}, {Kind: core.KindBucket, Namespace: "team", Name: "a"}, {Kind: core.KindBucket, Namespace: "team", Name: "ab"},
		}) {
			have = append(have, r.GetName())
		}
		assert.Equal(t, want, have)
	}
}

func TestAFailureThatStatesNoRemedyIsGivenOne(t *testing.T) {
	_, remedy := conclude([]*pb.ExplainStep{{Reason: "ReconcileFailed", Message: "secrets is forbidden"}})
	assert.Contains(t, remedy, "see the logs")
}
