package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// ListAccess implements the RPC.
func (s *Service) ListAccess(
	_ context.Context, r requestOf[pb.ListAccessRequest],
) (responseOf[pb.ListAccessResponse], error) {
	freshness, err := s.freshness(catalog.Bucket.Type, catalog.Key.Type, catalog.Grant.Type)
	if err != nil {
		return nil, err
	}
	filters := map[kube.Type]*pb.Reference{catalog.Bucket.Type: r.Msg.GetBucket(), catalog.Key.Type: r.Msg.GetKey()}
	for t, only := range filters {
		if _, _, err := s.get(t, only); only != nil && err != nil {
			return nil, err
		}
	}
	buckets := all(s, catalog.Bucket.Type, (*pb.Summary).GetBucket)
	keys := all(s, catalog.Key.Type, (*pb.Summary).GetKey)
	m := newMatrix(buckets, keys, s.grants())
	other := func(only, have *pb.Reference) bool { return only != nil && referent(only) != referent(have) }
	maps.DeleteFunc(m.pairs, func(_ string, a *pb.Access) bool {
		return other(r.Msg.GetBucket(), a.GetBucket()) || other(r.Msg.GetKey(), a.GetKey())
	})
	names := slices.Sorted(maps.Keys(m.pairs))
	page, next, err := pageOf(r.Msg, names, func(name string) string { return name })
	response := &pb.ListAccessResponse{NextPageToken: next, TotalSize: int32(len(names)), Freshness: freshness}
	for _, name := range page {
		response.Access = append(response.Access, m.pairs[name])
	}
	return reply(response, err)
}

// referenceTo returns a reference to the object that has this metadata, or nil if there is none.
func referenceTo(m *pb.Metadata) *pb.Reference {
	if m == nil {
		return nil
	}
	return &pb.Reference{Kind: m.GetKind(), Namespace: m.GetNamespace(), Name: m.GetName()}
}

// matrix joins what Garage reports with what the specs declare.
type matrix struct {
	pairs   map[string]*pb.Access
	grants  grants
	buckets map[kube.Ref]*pb.Bucket
	byID    map[string]*pb.Bucket
}

// keyIn names an access key within a cluster or a bucket. Key ids repeat between Garages, but bucket ids do not.
type keyIn struct{ scope, accessKeyID string }

func newMatrix(buckets map[kube.Ref]*pb.Bucket, keys map[kube.Ref]*pb.Key, g grants) matrix {
	m := matrix{pairs: map[string]*pb.Access{}, grants: g, buckets: buckets, byID: map[string]*pb.Bucket{}}
	for _, bucket := range buckets {
		if bucket.GetBucketId() != "" {
			m.byID[bucket.GetBucketId()] = bucket
		}
	}
	inBucket, inCluster := map[keyIn]*pb.Key{}, map[keyIn]*pb.Key{}
	for _, key := range keys {
		inCluster[keyIn{referent(key.GetCluster()).String(), key.GetAccessKeyId()}] = key
		for _, access := range key.GetBuckets() {
			inBucket[keyIn{access.GetBucketId(), key.GetAccessKeyId()}] = key
			m.pair(m.bucketWith(access.GetBucketId(), access.GetGlobalAlias()), key).Rights = access.GetRights()
		}
		m.addRequests(key)
	}
	for _, bucket := range buckets {
		for _, access := range bucket.GetKeys() {
			// The key's own list of buckets may have been cut short, or the key may have no GarageKey.
			if id := access.GetAccessKeyId(); inBucket[keyIn{bucket.GetBucketId(), id}] == nil {
				key := cmp.Or(inCluster[keyIn{referent(bucket.GetCluster()).String(), id}], &pb.Key{AccessKeyId: id})
				m.pair(bucket, key).Rights = access.GetRights()
				m.addAllBuckets(bucket, key)
			}
		}
		for i, permission := range bucket.GetKeyPermissions() {
			if key := keys[referent(permission.GetKey())]; key != nil {
				m.declare(m.pair(bucket, key), bucket.GetMetadata(), fmt.Sprintf("spec.keyPermissions[%d]", i),
					permission.GetRights(), permission.GetKey(), bucket.GetCluster())
			}
		}
	}
	return m
}

func (m matrix) bucketWith(id, alias string) *pb.Bucket {
	if held := m.byID[id]; held != nil {
		return held
	}
	return &pb.Bucket{BucketId: id, GlobalAlias: alias}
}

func (m matrix) addRequests(key *pb.Key) {
	for i, request := range key.GetBucketPermissions() {
		if bucket := m.target(key, request); bucket != nil {
			m.addRequest(bucket, key, fmt.Sprintf("spec.bucketPermissions[%d]", i), request.GetRights())
		}
	}
	for _, access := range key.GetBuckets() {
		m.addAllBuckets(m.bucketWith(access.GetBucketId(), access.GetGlobalAlias()), key)
	}
}

func (m matrix) addAllBuckets(bucket *pb.Bucket, key *pb.Key) {
	if key.GetAllBuckets() != nil {
		m.addRequest(bucket, key, "spec.allBuckets", key.GetAllBuckets())
	}
}

func (m matrix) addRequest(bucket *pb.Bucket, key *pb.Key, field string, rights *pb.Rights) {
	m.declare(m.pair(bucket, key), key.GetMetadata(), field, rights, referenceTo(bucket.GetMetadata()), key.GetCluster())
}

func (m matrix) target(key *pb.Key, request *pb.BucketPermission) *pb.Bucket {
	if request.GetBucket() != nil {
		return m.buckets[referent(request.GetBucket())]
	}
	if id := strings.ToLower(request.GetBucketId()); id != "" {
		return m.bucketWith(id, "")
	}
	for _, access := range key.GetBuckets() {
		if access.GetGlobalAlias() == request.GetGlobalAlias() {
			return m.bucketWith(access.GetBucketId(), access.GetGlobalAlias())
		}
	}
	for _, bucket := range m.buckets {
		if bucket.GetGlobalAlias() == request.GetGlobalAlias() &&
			referent(bucket.GetCluster()) == referent(key.GetCluster()) {
			return bucket
		}
	}
	return nil
}

func (m matrix) pair(bucket *pb.Bucket, key *pb.Key) *pb.Access {
	bucketRef, keyRef := referenceTo(bucket.GetMetadata()), referenceTo(key.GetMetadata())
	name := strings.Join([]string{sortKey(referent(bucketRef)), bucket.GetBucketId(), sortKey(referent(keyRef)),
		key.GetAccessKeyId()}, "\x00")
	if m.pairs[name] == nil {
		m.pairs[name] = &pb.Access{
			Bucket: bucketRef, BucketId: bucket.GetBucketId(), GlobalAlias: bucket.GetGlobalAlias(), Key: keyRef,
			AccessKeyId: key.GetAccessKeyId(), Rights: &pb.Rights{},
		}
	}
	return m.pairs[name]
}

func (m matrix) declare(pair *pb.Access, by *pb.Metadata, field string, rights *pb.Rights, refersTo ...*pb.Reference) {
	declaration := &pb.Declaration{Object: referenceTo(by), Field: field, Rights: rights}
	for _, to := range refersTo {
		used, allowed := m.grants.allowing(declaration.GetObject(), to)
		declaration.NeedsGrant = declaration.GetNeedsGrant() || !allowed
		for _, grant := range used {
			if !slices.ContainsFunc(declaration.GetGrants(),
				func(g *pb.Reference) bool { return referent(g) == referent(grant) }) {
				declaration.Grants = append(declaration.Grants, grant)
			}
		}
	}
	pair.Declarations = append(pair.Declarations, declaration)
}
