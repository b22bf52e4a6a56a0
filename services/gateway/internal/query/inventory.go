package query

import (
	"cmp"
	"context"
	"slices"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const fullestShown = 10

// GetInventory implements the RPC.
func (s *Service) GetInventory(
	ctx context.Context, r requestOf[pb.GetInventoryRequest],
) (responseOf[pb.GetInventoryResponse], error) {
	freshness, err := s.freshnessIn(r.Msg.GetNamespace(), catalog.Cluster.Type, catalog.Bucket.Type, catalog.Key.Type)
	if err != nil {
		return nil, err
	}
	reports, err := readStream[pb.Undeclared](ctx, s, bus.ReportStream, bus.ReportSubjects)
	if connect.CodeOf(err) == connect.CodeUnavailable { // The totals are still worth having.
		freshness.Stale, freshness.Message = true, "what no resource declares is left out: "+err.Error()
	} else if err != nil {
		return nil, err
	}
	response := &pb.GetInventoryResponse{Totals: &pb.Totals{}, Freshness: freshness}
	clusters := map[kube.Ref]*pb.ClusterInventory{}
	inNamespace := func(e *entry) bool { return r.Msg.GetNamespace() == "" || e.Namespace == r.Msg.GetNamespace() }
	for _, e := range s.tables[catalog.Cluster.Type].Select(inNamespace) {
		clusters[e.Ref] = &pb.ClusterInventory{Cluster: reference(catalog.Cluster.Type, e.Ref), Totals: &pb.Totals{}}
		response.Clusters = append(response.Clusters, clusters[e.Ref])
	}
	declared := map[string]bool{}
	for _, bucket := range summaries(s.tables[catalog.Bucket.Type].All(), (*pb.Summary).GetBucket) {
		declared[bucket.GetBucketId()] = true
		if cluster := clusters[referent(bucket.GetCluster())]; cluster != nil {
			addBucket(cluster.GetTotals(), bucket)
			addBucket(response.GetTotals(), bucket)
			if fullness(bucket.GetUsage()) >= 0 {
				cluster.Fullest = append(cluster.Fullest, bucket)
			}
		}
	}
	for _, key := range summaries(s.tables[catalog.Key.Type].All(), (*pb.Summary).GetKey) {
		if cluster := clusters[referent(key.GetCluster())]; cluster != nil {
			declared[referent(key.GetCluster()).String()+key.GetAccessKeyId()] = true
			addKey(cluster.GetTotals(), key)
			addKey(response.GetTotals(), key)
		}
	}
	for _, report := range reports {
		ref := referent(report.GetCluster())
		if cluster := clusters[ref]; cluster != nil { // A report may be older than the tables.
			report.Buckets = slices.DeleteFunc(report.Buckets,
				func(b *pb.UndeclaredBucket) bool { return declared[b.GetBucketId()] })
			report.Keys = slices.DeleteFunc(report.Keys, func(k *pb.UndeclaredKey) bool {
				return declared[ref.String()+k.GetAccessKeyId()]
			})
			cluster.Undeclared = report
		}
	}
	for _, cluster := range clusters {
		slices.SortStableFunc(cluster.Fullest, func(a, b *pb.Bucket) int {
			return cmp.Compare(fullness(b.GetUsage()), fullness(a.GetUsage()))
		})
		cluster.Fullest = cluster.Fullest[:min(len(cluster.Fullest), fullestShown)]
	}
	return reply(response, nil)
}

// fullness returns the share used of a bucket's fullest quota, or -1 if it has none.
func fullness(u *pb.Usage) float64 {
	share := func(used int64, limit *int64) float64 {
		switch {
		case limit == nil:
			return -1
		case *limit == 0:
			return 1
		}
		return float64(used) / float64(*limit)
	}
	return max(share(u.GetSizeBytes(), u.MaxSizeBytes), share(u.GetObjects(), u.MaxObjects))
}

func addBucket(t *pb.Totals, bucket *pb.Bucket) {
	usage := bucket.GetUsage()
	t.Buckets++
	t.SizeBytes += usage.GetSizeBytes()
	t.Objects += usage.GetObjects()
	if usage.MaxSizeBytes != nil {
		t.QuotaBytes += usage.GetMaxSizeBytes()
		t.SizeBytesUnderQuota += usage.GetSizeBytes()
	}
	if usage.GetNearlyFull() {
		t.NearlyFull++
	}
	if !bucket.GetState().GetReady() {
		t.NotReady++
	}
}

func addKey(t *pb.Totals, key *pb.Key) {
	t.Keys++
	if !key.GetState().GetReady() {
		t.NotReady++
	}
}
