package access

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// AnnotationAcknowledgeMissingBuckets, on a GarageCluster, is a time in RFC 3339. It accepts that Garage has none of
// the buckets that were made up to then. Buckets that are made afterwards are guarded again, so it may stay.
const AnnotationAcknowledgeMissingBuckets = "pitcrew.dev/acknowledge-missing-buckets"

// RecordedBucket is a bucket that the status of a GarageBucket names.
type RecordedBucket struct {
	Created time.Time
	// Listed says that Garage has it.
	Listed bool
}

// Recognition is the evidence of whether the Garage that answers for a cluster is the one that its buckets were in.
//
// A Garage that has opened another database looks as if every bucket had been deleted. To make them again would hide
// that, and would send new writes to a database that is dropped when the mistake is undone.
type Recognition struct {
	Cluster Name
	// Recorded holds the buckets of all the cluster's GarageBuckets.
	Recorded []RecordedBucket
	// Acknowledged is the value of [AnnotationAcknowledgeMissingBuckets].
	Acknowledged string
	// Deleted is how many buckets Garage remembers deleting. It is nil if Garage does not say.
	Deleted *int
	// HasOurKey says that Garage has the adapter's own key, or that of one of the cluster's GarageKeys.
	HasOurKey bool
}

// Refusal returns why nothing may be made in this Garage or taken for gone from it, or nil.
func (r Recognition) Refusal() *fault.Fault {
	if slices.ContainsFunc(r.Recorded, func(b RecordedBucket) bool { return b.Listed }) {
		return nil
	}
	acceptedUntil, malformed := time.Parse(time.RFC3339, strings.TrimSpace(r.Acknowledged))
	var missing int
	var newest time.Time
	for _, b := range r.Recorded {
		if malformed == nil && !b.Created.After(acceptedUntil) {
			continue
		}
		missing++
		if b.Created.After(newest) {
			newest = b.Created
		}
	}
	switch {
	case missing == 0:
		return nil
	case r.Deleted != nil && *r.Deleted >= missing:
		return nil
	case r.Deleted == nil && r.HasOurKey:
		return nil
	}
	cause := fmt.Sprintf("the Garage of GarageCluster %s has none of the buckets that it had, and no sign that they "+
		"were deleted, so it has probably opened another database engine or an empty or wrong metadata volume, or the "+
		"endpoint leads to another Garage", r.Cluster)
	remedy := fmt.Sprintf("undo that and the data is back; if this Garage really is new, annotate the GarageCluster "+
		"with %s=%s to have its buckets made again, empty", AnnotationAcknowledgeMissingBuckets,
		newest.UTC().Format(time.RFC3339))
	if malformed != nil && r.Acknowledged != "" {
		remedy += fmt.Sprintf(" (its present value, %.40q, is not a time)", r.Acknowledged)
	}
	return fault.Waiting(reason.AllBucketsMissing, cause, remedy)
}
