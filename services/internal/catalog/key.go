package catalog

import (
	corev1 "k8s.io/api/core/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Key is the GarageKey kind.
var Key = kube.Namespaced[v1beta1.GarageKey](
	core.Group, "v1beta1", core.KindKey, "garagekeys")

var keyDescriptor = Descriptor{
	Type:       Key.Type,
	ShortNames: []string{"gk"},
	Installed:  true,
	InStatus:   true,
	Hidden: []string{
		"spec.importKey.secretAccessKey", "spec.secretTemplate.additionalData", "spec.secretTemplate.templates",
	},
	ValidateWrite: judge.Writes(convert.V1beta1, validate.KeyChange, validate.KeyWarnings),
	Summarize:     fromJSON(summarizeKey),
	Columns: []Column{
		{"ID", false, func(s *pitcrewv1.Summary) any { return s.GetKey().GetAccessKeyId() }},
		{"BUCKETS", false, func(s *pitcrewv1.Summary) any { return len(s.GetKey().GetBuckets()) }},
		{"CLUSTER", true, func(s *pitcrewv1.Summary) any { return qualifiedName(s.GetKey().GetCluster()) }},
		{"SECRET", true, func(s *pitcrewv1.Summary) any { return s.GetKey().GetSecret().GetName() }},
	},
}

func summarizeKey(k *v1beta1.GarageKey) *pitcrewv1.Summary {
	s := k.Status
	key := &pitcrewv1.Key{
		Metadata: metadata(core.KindKey, &k.ObjectMeta),
		State:    state(k.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster:  reference(core.KindCluster, k.Cluster()), AccessKeyId: s.AccessKeyID,
		Secret:     secret(k.Namespace, s.SecretRef),
		ExpireTime: timestamp(s.ExpiresAt), CreateBucket: s.Permissions != nil && s.Permissions.CreateBucket,
		DeletionPolicy: deletionPolicy(k.Spec.DeletionPolicy),
		BucketPermissions: each(k.Spec.BucketPermissions, func(p v1beta1.BucketPermission) *pitcrewv1.BucketPermission {
			permission := &pitcrewv1.BucketPermission{Rights: rights(p.Access)}
			switch {
			case p.BucketRef != nil:
				permission.Target = &pitcrewv1.BucketPermission_Bucket{
					Bucket: reference(core.KindBucket, p.BucketRef.From(k.Namespace)),
				}
			case p.BucketID != "":
				permission.Target = &pitcrewv1.BucketPermission_BucketId{BucketId: p.BucketID}
			default:
				permission.Target = &pitcrewv1.BucketPermission_GlobalAlias{GlobalAlias: p.GlobalAlias}
			}
			return permission
		}),
		Buckets: each(s.Buckets, func(b v1beta1.KeyBucketStatus) *pitcrewv1.BucketAccess {
			return &pitcrewv1.BucketAccess{BucketId: b.BucketID, GlobalAlias: b.GlobalAlias, Rights: rights(b.Access)}
		}),
	}
	if rotation := s.Rotation; rotation != nil {
		key.LastRotateTime, key.NextRotateTime = timestamp(rotation.LastRotatedAt), timestamp(rotation.NextRotationAt)
		key.RetiringPairs = each(rotation.Retiring, func(pair v1beta1.RetiringPair) *pitcrewv1.RetiringPair {
			return &pitcrewv1.RetiringPair{AccessKeyId: pair.AccessKeyID, ExpireTime: timestamp(&pair.ExpiresAt)}
		})
	}
	if k.Spec.AllBuckets != nil {
		key.AllBuckets = rights(*k.Spec.AllBuckets)
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Key{Key: key}}
}

func secret(namespace string, ref *corev1.SecretReference) *pitcrewv1.Reference {
	if ref == nil {
		return nil
	}
	return &pitcrewv1.Reference{Kind: "Secret", Namespace: namespace, Name: ref.Name}
}
