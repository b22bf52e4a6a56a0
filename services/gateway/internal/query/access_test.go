package query

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestAllBucketsExplainsARightThatTheKeysOwnListHasNoRoomFor(t *testing.T) {
	cluster, read := &pb.Reference{Namespace: "team", Name: "garage"}, &pb.Rights{Read: true}
	bucket := &pb.Bucket{
		Metadata: &pb.Metadata{Namespace: "team", Name: "b"}, Cluster: cluster, BucketId: "1",
		Keys: []*pb.KeyAccess{{AccessKeyId: "GK1", Rights: read}},
	}
	key := &pb.Key{
		Metadata: &pb.Metadata{Namespace: "team", Name: "k"}, Cluster: cluster, AccessKeyId: "GK1", AllBuckets: read,
	}
	m := newMatrix(map[kube.Ref]*pb.Bucket{{Namespace: "team", Name: "b"}: bucket}, map[kube.Ref]*pb.Key{
		{Namespace: "team", Name: "k"}: key,
	}, nil)
	require.Len(t, m.pairs, 1)
	for _, pair := range m.pairs {
		require.Len(t, pair.GetDeclarations(), 1)
		assert.Equal(t, "spec.allBuckets", pair.GetDeclarations()[0].GetField())
	}
}
