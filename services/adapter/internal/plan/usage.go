package plan

import (
	"fmt"
	"math"

	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

const defaultWarnAtPercent = 90

// Usage compares what a bucket holds with its quotas.
func Usage(have *garage.Bucket) *v1beta1.QuotaUsage {
	return &v1beta1.QuotaUsage{
		SizeBytes: have.Bytes, SizeLimit: ptr.Deref(have.Quotas.MaxSize, 0),
		SizePercent: percent(have.Bytes, have.Quotas.MaxSize),
		ObjectCount: have.Objects, ObjectLimit: ptr.Deref(have.Quotas.MaxObjects, 0),
		ObjectPercent: percent(have.Objects, have.Quotas.MaxObjects),
	}
}

// percent rounds down. A limit of zero is a limit, and is always full.
func percent(used int64, limit *int64) int32 {
	switch {
	case limit == nil:
		return 0
	case *limit == 0:
		return 100
	}
	return int32(min(float64(used)*100/float64(*limit), math.MaxInt32))
}

// NearlyFull reports whether a bucket has reached the share of a quota at which its spec warns.
// The message leaves the figures to the status, so that it stays the same as the bucket fills.
func NearlyFull(spec *v1beta1.Quotas, have *garage.Bucket) (full bool, message string) {
	threshold, usage := ptr.Deref(spec.WarnAtPercent, defaultWarnAtPercent), Usage(have)
	field := "maxSize"
	if usage.SizePercent < threshold {
		field = "maxObjects"
	}
	if max(usage.SizePercent, usage.ObjectPercent) < threshold {
		return false, fmt.Sprintf("the bucket holds less than %d%% of its quota", threshold)
	}
	return true, fmt.Sprintf("the bucket holds %d%% or more of spec.quotas.%s, "+
		"past which S3 refuses writes with 403; raise the quota, or delete objects that you can do without", threshold, field)
}
