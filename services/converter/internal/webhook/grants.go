package webhook

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// missingGrants warns of references that no grant allows yet. They are not refused, so that the order
// in which objects arrive never matters: the object waits, with no access, until the grant is there.
func (a reviewer) missingGrants(ctx context.Context, written *unstructured.Unstructured) []string {
	delete(written.Object, "status")   // The status has not been validated, and might not decode.
	object, _ := written.MarshalJSON() // If this fails, so does decoding.
	kind := written.GetKind()
	var warnings []string
	checker := grant.NewChecker(a.client)
	check := func(field, from, toKind string, to kube.Ref) {
		err := checker.Check(ctx, field, grant.Reference{FromKind: kind, FromNamespace: from, ToKind: toKind, To: to})
		if fault.Is(err, reason.ReferenceNotPermitted) {
			warnings = append(warnings, err.Error())
		}
	}
	switch kind {
	case core.KindBucket:
		b, err := judge.Decode[v1beta1.GarageBucket](convert.V1beta1, object)
		if err != nil {
			return nil
		}
		check("spec.clusterRef", b.Namespace, core.KindCluster, b.Cluster())
		for i, permission := range b.Spec.KeyPermissions {
			check(fmt.Sprintf("spec.keyPermissions[%d].keyRef", i), b.Namespace, core.KindKey,
				permission.KeyRef.From(b.Namespace))
		}
	case core.KindKey:
		k, err := judge.Decode[v1beta1.GarageKey](convert.V1beta1, object)
		if err != nil {
			return nil
		}
		check("spec.clusterRef", k.Namespace, core.KindCluster, k.Cluster())
		for i, permission := range k.Spec.BucketPermissions {
			if ref := permission.BucketRef; ref != nil {
				check(fmt.Sprintf("spec.bucketPermissions[%d].bucketRef", i), k.Namespace, core.KindBucket,
					ref.From(k.Namespace))
			}
		}
	}
	return warnings
}
