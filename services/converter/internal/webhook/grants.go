package webhook

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// accessWarnings warns of the declarations that the grants do not allow yet. They are not refused, so that the order
// in which objects arrive never matters: the object waits, with no access, until the grant is there.
// If something cannot be read there is no warning, and the object's status says the same a moment later.
func (a reviewer) accessWarnings(ctx context.Context, stored *unstructured.Unstructured) []string {
	object, _ := stored.MarshalJSON() // If this fails, so does decoding.
	switch stored.GetKind() {
	case core.KindBucket:
		if b, err := judge.Decode[v1beta1.GarageBucket](convert.V1beta1, object); err == nil {
			return a.bucketWarnings(ctx, access.ReportedBucketOf(b))
		}
	case core.KindKey:
		if k, err := judge.Decode[v1beta1.GarageKey](convert.V1beta1, object); err == nil {
			return a.keyWarnings(ctx, access.ReportedKeyOf(k))
		}
	}
	return nil
}

func (a reviewer) bucketWarnings(ctx context.Context, b access.ReportedBucket) []string {
	grants, err := grant.Read(ctx, a.client, b.References()...)
	if err != nil {
		return nil
	}
	return warnOfBucket(grants, b)
}

func warnOfBucket(grants access.Grants, b access.ReportedBucket) []string {
	survey := access.Reports{Grants: grants, Buckets: map[access.Name]access.ReportedBucket{b.Name: b}}.Survey()
	var w warnings
	w.add(survey.BucketRefusal(b.Name), "")
	for _, d := range survey.Offers(b.Name) {
		w.add(d.Refusal, "")
	}
	return w
}

func (a reviewer) keyWarnings(ctx context.Context, k access.ReportedKey) []string {
	var buckets []access.ReportedBucket
	namesNoObject := func(r access.Request) bool { return r.Bucket == (access.Name{}) }
	if k.IsGuest() && slices.ContainsFunc(k.Requests, namesNoObject) {
		for _, namespace := range []string{k.Name.Namespace, k.Cluster.Namespace} {
			found, err := a.someBuckets(ctx, namespace)
			if err != nil {
				return nil
			}
			buckets = append(buckets, found...)
		}
	}
	grants, err := grant.Read(ctx, a.client, k.References()...)
	if err != nil {
		return nil
	}
	return warnOfKey(grants, k, buckets)
}

// someBuckets returns the first page of a namespace's buckets, so that a write costs a bounded number of reads.
func (a reviewer) someBuckets(ctx context.Context, namespace string) ([]access.ReportedBucket, error) {
	var buckets []access.ReportedBucket
	for page, err := range catalog.Bucket.Pages(ctx, a.client, kube.Query{Namespace: namespace}) {
		for _, item := range page.Items {
			if b := new(v1beta1.GarageBucket); kjson.Unmarshal(item, b) == nil {
				buckets = append(buckets, access.ReportedBucketOf(b))
			}
		}
		return buckets, err
	}
	return nil, nil
}

func warnOfKey(grants access.Grants, k access.ReportedKey, buckets []access.ReportedBucket) []string {
	reports := access.Reports{
		Grants: grants, Buckets: map[access.Name]access.ReportedBucket{},
		Keys: map[access.Name]access.ReportedKey{k.Name: k},
	}
	for _, b := range buckets {
		// A bucket that was applied together with the key is not made yet. It is judged as it will be.
		b.ID, b.HeldAlias = cmp.Or(b.ID, b.Adopts, b.Name.String()), cmp.Or(b.HeldAlias, b.Alias)
		reports.Buckets[b.Name] = b
	}
	answer := reports.Survey().Rights(k.Name)
	var w warnings
	w.add(answer.Barred, "")
	for _, d := range answer.Refused() {
		if d.Source == access.SourceKey && d.Refusal.Reason == reason.BucketScopeDenied {
			w.add(d.Refusal, unlessElsewhere)
		} else {
			w.add(d.Refusal, "")
		}
	}
	return w
}

// unlessElsewhere qualifies a warning about a bucket that admission has not found. It looks in only two namespaces.
const unlessElsewhere = " (ignore this if its GarageBucket is yet to be applied, " +
	"or is in a third namespace that grants it)"

type warnings []string

// add takes a refusal that only a grant can end, once. Others end by themselves, or are for the status to report.
func (w *warnings) add(refusal *fault.Fault, qualification string) {
	if refusal == nil || refusal.WaitsFor.Kind != core.KindGrant {
		return
	}
	if text := refusal.Error() + qualification; !slices.Contains(*w, text) {
		*w = append(*w, text)
	}
}
