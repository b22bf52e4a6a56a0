package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/format"
)

// Get prints one object, or all of a kind.
func (c *Client) Get(ctx context.Context, t Target) error {
	if t.Name != "" {
		found, err := ask(ctx, c, c.api.GetObject, &pb.GetObjectRequest{Kind: t.Kind, Namespace: c.Namespace, Name: t.Name, Version: c.Version})
		if err != nil {
			return err
		}
		if !c.out.structured() {
			return c.summaries(t, []*pb.Object{found.GetObject()})
		}
		whole, err := wholeOf(found.GetObject())
		if err != nil {
			return err
		}
		return c.out.document(whole)
	}
	objects, err := c.list(ctx, t, pb.Readiness_READINESS_UNSPECIFIED)
	switch {
	case err != nil:
		return err
	case c.out.structured():
		return c.manifestList(objects)
	case len(objects) == 0 && (c.AllNamespaces || t.ClusterScoped):
		_, err = fmt.Fprintf(c.notes, "No %s found.\n", catalog.Word(t.Type))
		return err
	case len(objects) == 0:
		_, err = fmt.Fprintf(c.notes, "No %s found in namespace %s.\n", catalog.Word(t.Type), c.Namespace)
		return err
	}
	return c.summaries(t, objects)
}

// Names returns the names of a kind's objects, for completion.
func (c *Client) Names(ctx context.Context, t Target) (names []string, err error) {
	objects, err := c.list(ctx, t, pb.Readiness_READINESS_UNSPECIFIED)
	for _, object := range objects {
		names = append(names, feed.Common(object.GetSummary()).GetMetadata().GetName())
	}
	return names, err
}

func (c *Client) list(ctx context.Context, t Target, readiness pb.Readiness) (objects []*pb.Object, err error) {
	request := &pb.ListObjectsRequest{Kind: t.Kind, Namespace: c.Namespace, LabelSelector: c.Selector, Readiness: readiness, Version: c.Version, PageSize: 1000}
	for {
		page, err := ask(ctx, c, c.api.ListObjects, request)
		if objects, request.PageToken = append(objects, page.GetObjects()...), page.GetNextPageToken(); request.GetPageToken() == "" {
			return objects, err
		}
	}
}

func wholeOf(object *pb.Object) (json.RawMessage, error) {
	if object.GetJson() == "" {
		return nil, fmt.Errorf("%s is too large for the feed; read it with kubectl", nameOf(feed.Common(object.GetSummary()).GetMetadata()))
	}
	return json.RawMessage(object.GetJson()), nil
}

func (c *Client) manifestList(objects []*pb.Object) (err error) {
	list := struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []json.RawMessage `json:"items"`
	}{"v1", "List", make([]json.RawMessage, len(objects))}
	for i, object := range objects {
		if list.Items[i], err = wholeOf(object); err != nil {
			return err
		}
	}
	data, err := json.Marshal(list)
	if err != nil {
		return err
	}
	return c.out.document(data)
}

type column struct {
	heading string
	wide    bool
	value   func(*pb.Summary) any
}

var columns = map[string][]column{
	catalog.Bucket.Kind: {
		{"ALIAS", false, func(s *pb.Summary) any { return s.GetBucket().GetGlobalAlias() }},
		{"SIZE", false, func(s *pb.Summary) any { return format.Size(s.GetBucket().GetUsage().GetSizeBytes()) }},
		{"QUOTA", false, func(s *pb.Summary) any { return quota(s.GetBucket().GetUsage()) }},
		{"OBJECTS", false, func(s *pb.Summary) any { return s.GetBucket().GetUsage().GetObjects() }},
		{"CLUSTER", true, func(s *pb.Summary) any { return nameOf(s.GetBucket().GetCluster()) }},
		{"ID", true, func(s *pb.Summary) any { return s.GetBucket().GetBucketId() }},
	},
	catalog.Key.Kind: {
		{"ID", false, func(s *pb.Summary) any { return s.GetKey().GetAccessKeyId() }},
		{"BUCKETS", false, func(s *pb.Summary) any { return len(s.GetKey().GetBuckets()) }},
		{"CLUSTER", true, func(s *pb.Summary) any { return nameOf(s.GetKey().GetCluster()) }},
		{"SECRET", true, func(s *pb.Summary) any { return s.GetKey().GetSecret().GetName() }},
	},
	catalog.Cluster.Kind: {
		{"SHAPE", false, func(s *pb.Summary) any { return s.GetCluster().GetShape() }},
		{"HEALTH", false, func(s *pb.Summary) any { return s.GetCluster().GetHealth() }},
		{"NODES", false, func(s *pb.Summary) any { return len(s.GetCluster().GetNodes()) }},
		{"S3", true, func(s *pb.Summary) any { return s.GetCluster().GetS3Endpoint() }},
	},
	catalog.Node.Kind: {
		{"CLUSTER", false, func(s *pb.Summary) any { return s.GetNode().GetCluster().GetName() }},
		{"ZONE", false, func(s *pb.Summary) any { return s.GetNode().GetZone() }},
		{"CAPACITY", false, func(s *pb.Summary) any { return format.Size(s.GetNode().GetCapacityBytes()) }},
		{"ID", true, func(s *pb.Summary) any { return s.GetNode().GetNodeId() }},
	},
	catalog.AdminToken.Kind:     {{"SECRET", false, func(s *pb.Summary) any { return s.GetAdminToken().GetSecret().GetName() }}},
	catalog.Grant.Kind:          {{"USERS", false, func(s *pb.Summary) any { return len(s.GetReferenceGrant().GetInUseBy()) }}},
	catalog.StorageVersion.Kind: {{"ENCODING", false, func(s *pb.Summary) any { return s.GetStorageVersion().GetCommonEncodingVersion() }}},
	catalog.StorageReport.Kind:  {{"ENCODING", false, func(s *pb.Summary) any { return s.GetStorageReport().GetCommonEncodingVersion() }}},
	catalog.Reservation.Kind: {
		{"ZONE", false, func(s *pb.Summary) any { return s.GetComputeReservation().GetZone() }},
		{"MACHINE", false, func(s *pb.Summary) any { return s.GetComputeReservation().GetMachineType() }},
		{"RESERVED", false, func(s *pb.Summary) any { return s.GetComputeReservation().GetReservedCount() }},
		{"IN-USE", false, func(s *pb.Summary) any { return s.GetComputeReservation().GetInUseCount() }},
	},
}

func quota(u *pb.Usage) string {
	if u == nil || u.MaxSizeBytes == nil {
		return "none"
	}
	return format.Size(u.GetMaxSizeBytes())
}

func (c *Client) summaries(t Target, objects []*pb.Object) error {
	shown := slices.Concat([]column{
		{"NAMESPACE", false, func(s *pb.Summary) any { return feed.Common(s).GetMetadata().GetNamespace() }},
		{"NAME", false, func(s *pb.Summary) any { return feed.Common(s).GetMetadata().GetName() }},
		{"READY", false, func(s *pb.Summary) any { return truth(feed.Common(s).GetState().GetReady()) }},
		{"REASON", false, func(s *pb.Summary) any { return feed.Common(s).GetState().GetReason() }},
	}, columns[t.Kind], []column{
		{"AGE", false, func(s *pb.Summary) any {
			return duration.HumanDuration(time.Since(feed.Common(s).GetMetadata().GetCreateTime().AsTime()))
		}},
		{"MESSAGE", true, func(s *pb.Summary) any { return feed.Common(s).GetState().GetMessage() }},
	})
	if !c.AllNamespaces || t.ClusterScoped {
		shown = shown[1:]
	}
	rows := make([][]string, 1+len(objects))
	for _, col := range slices.DeleteFunc(shown, func(col column) bool { return col.wide && c.Output != "wide" }) {
		rows[0] = append(rows[0], col.heading)
		for i, object := range objects {
			rows[i+1] = append(rows[i+1], cmp.Or(fmt.Sprint(col.value(object.GetSummary())), "-"))
		}
	}
	return c.out.table(rows)
}
