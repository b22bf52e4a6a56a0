package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// ListAccess implements the RPC.
func (s *Service) ListAccess(_ context.Context, r *connect.Request[pb.ListAccessRequest]) (*connect.Response[pb.ListAccessResponse], error) {
	freshness, err := s.freshness(catalog.Bucket.Type, catalog.Key.Type, catalog.Grant.Type)
	if err != nil {
		return nil, err
	}
	for t, only := range map[kube.Type]*pb.Reference{catalog.Bucket.Type: r.Msg.GetBucket(), catalog.Key.Type: r.Msg.GetKey()} {
		if _, _, err := s.get(t, only); only != nil && err != nil {
			return nil, err
		}
	}
	m := newMatrix(all(s, catalog.Bucket.Type, (*pb.Summary).GetBucket), all(s, catalog.Key.Type, (*pb.Summary).GetKey), s.grants())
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

func self(m *pb.Metadata) *pb.Reference {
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

func newMatrix(buckets map[kube.Ref]*pb.Bucket, keys map[kube.Ref]*pb.Key, g grants) matrix {
	m := matrix{pairs: map[string]*pb.Access{}, grants: g, buckets: buckets, byID: map[string]*pb.Bucket{}}
	for _, bucket := range buckets {
		if bucket.GetBucketId() != "" {
			m.byID[bucket.GetBucketId()] = bucket
		}
	}
	// Ids of keys repeat between Garages, and those of buckets do not, so a pair of ids names one key.
	holders, inCluster := map[[2]string]*pb.Key{}, map[[2]string]*pb.Key{}
	for _, key := range keys {
		inCluster[[2]string{referent(key.GetCluster()).String(), key.GetAccessKeyId()}] = key
		for _, reach := range key.GetBuckets() {
			holders[[2]string{reach.GetBucketId(), key.GetAccessKeyId()}] = key
			m.pair(m.bucketWith(reach.GetBucketId(), reach.GetGlobalAlias()), key).Rights = reach.GetRights()
		}
		m.addRequests(key)
	}
	for _, bucket := range buckets {
		for _, reach := range bucket.GetKeys() {
			// A key's own list of buckets may have been cut short, or the key is no resource's.
			if id := reach.GetAccessKeyId(); holders[[2]string{bucket.GetBucketId(), id}] == nil {
				key := cmp.Or(inCluster[[2]string{referent(bucket.GetCluster()).String(), id}], &pb.Key{AccessKeyId: id})
				m.pair(bucket, key).Rights = reach.GetRights()
				m.addAllBuckets(bucket, key)
			}
		}
		for i, offer := range bucket.GetKeyPermissions() {
			if key := keys[referent(offer.GetKey())]; key != nil {
				m.declare(m.pair(bucket, key), bucket.GetMetadata(), fmt.Sprintf("spec.keyPermissions[%d]", i), offer.GetRights(), offer.GetKey(), bucket.GetCluster())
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
	for _, reach := range key.GetBuckets() {
		m.addAllBuckets(m.bucketWith(reach.GetBucketId(), reach.GetGlobalAlias()), key)
	}
}

func (m matrix) addAllBuckets(bucket *pb.Bucket, key *pb.Key) {
	if key.GetAllBuckets() != nil {
		m.addRequest(bucket, key, "spec.allBuckets", key.GetAllBuckets())
	}
}

func (m matrix) addRequest(bucket *pb.Bucket, key *pb.Key, field string, rights *pb.Rights) {
	m.declare(m.pair(bucket, key), key.GetMetadata(), field, rights, self(bucket.GetMetadata()), key.GetCluster())
}

func (m matrix) target(key *pb.Key, request *pb.BucketPermission) *pb.Bucket {
	if request.GetBucket() != nil {
		return m.buckets[referent(request.GetBucket())]
	}
	if id := strings.ToLower(request.GetBucketId()); id != "" {
		return m.bucketWith(id, "")
	}
	for _, reach := range key.GetBuckets() {
		if reach.GetGlobalAlias() == request.GetGlobalAlias() {
			return m.bucketWith(reach.GetBucketId(), reach.GetGlobalAlias())
		}
	}
	for _, bucket := range m.buckets {
		if bucket.GetGlobalAlias() == request.GetGlobalAlias() && referent(bucket.GetCluster()) == referent(key.GetCluster()) {
			return bucket
		}
	}
	return nil
}

func (m matrix) pair(bucket *pb.Bucket, key *pb.Key) *pb.Access {
	bucketRef, keyRef := self(bucket.GetMetadata()), self(key.GetMetadata())
	name := strings.Join([]string{sortKey(referent(bucketRef)), bucket.GetBucketId(), sortKey(referent(keyRef)), key.GetAccessKeyId()}, "\x00")
	if m.pairs[name] == nil {
		m.pairs[name] = &pb.Access{Bucket: bucketRef, BucketId: bucket.GetBucketId(), GlobalAlias: bucket.GetGlobalAlias(), Key: keyRef, AccessKeyId: key.GetAccessKeyId(), Rights: &pb.Rights{}}
	}
	return m.pairs[name]
}

func (m matrix) declare(pair *pb.Access, by *pb.Metadata, field string, rights *pb.Rights, refersTo ...*pb.Reference) {
	declaration := &pb.Declaration{Object: self(by), Field: field, Rights: rights}
	for _, to := range refersTo {
		used, allowed := m.grants.allowing(declaration.GetObject(), to)
		declaration.NeedsGrant = declaration.GetNeedsGrant() || !allowed
		for _, grant := range used {
			if !slices.ContainsFunc(declaration.GetGrants(), func(g *pb.Reference) bool { return referent(g) == referent(grant) }) {
				declaration.Grants = append(declaration.Grants, grant)
			}
		}
	}
	pair.Declarations = append(pair.Declarations, declaration)
}
