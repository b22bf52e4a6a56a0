package summary

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

// Bucket summarises a GarageBucket.
func Bucket(b *v1beta1.GarageBucket) *pitcrewv1.Summary {
	s := b.Status
	usage := &pitcrewv1.Usage{NearlyFull: meta.IsStatusConditionTrue(s.Conditions, core.ConditionQuotaNearlyFull)}
	if s.QuotaUsage != nil {
		usage.SizeBytes, usage.Objects = s.QuotaUsage.SizeBytes, s.QuotaUsage.ObjectCount
	}
	if quotas := b.Spec.Quotas; quotas != nil {
		if usage.MaxObjects = quotas.MaxObjects; quotas.MaxSize != nil {
			usage.MaxSizeBytes = new(quotas.MaxSize.Value())
		}
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Bucket{Bucket: &pitcrewv1.Bucket{
		Metadata: metadata(core.KindBucket, &b.ObjectMeta), State: state(b.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster: reference(core.KindCluster, b.Cluster()), BucketId: s.BucketID, GlobalAlias: s.GlobalAlias, Usage: usage,
		WebsiteEnabled: s.WebsiteEnabled, WebsiteUrl: s.WebsiteURL, DeletionPolicy: deletionPolicy(b.Spec.DeletionPolicy),
		KeyPermissions: each(b.Spec.KeyPermissions, func(p v1beta1.KeyPermission) *pitcrewv1.KeyPermission {
			return &pitcrewv1.KeyPermission{Key: reference(core.KindKey, p.KeyRef.From(b.Namespace)), Rights: rights(p.Access)}
		}),
		Keys: each(s.Keys, func(k v1beta1.BucketKeyStatus) *pitcrewv1.KeyAccess {
			return &pitcrewv1.KeyAccess{AccessKeyId: k.KeyID, Name: k.Name, Rights: rights(v1beta1.Access(k.Permissions))}
		}),
	}}}
}

// Key summarises a GarageKey.
func Key(k *v1beta1.GarageKey) *pitcrewv1.Summary {
	s := k.Status
	key := &pitcrewv1.Key{
		Metadata: metadata(core.KindKey, &k.ObjectMeta), State: state(k.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster: reference(core.KindCluster, k.Cluster()), AccessKeyId: s.AccessKeyID, Secret: secret(k.Namespace, s.SecretRef),
		ExpireTime: timestamp(s.ExpiresAt), CreateBucket: s.Permissions != nil && s.Permissions.CreateBucket,
		DeletionPolicy: deletionPolicy(k.Spec.DeletionPolicy),
		BucketPermissions: each(k.Spec.BucketPermissions, func(p v1beta1.BucketPermission) *pitcrewv1.BucketPermission {
			permission := &pitcrewv1.BucketPermission{Rights: rights(p.Access)}
			switch {
			case p.BucketRef != nil:
				permission.Target = &pitcrewv1.BucketPermission_Bucket{Bucket: reference(core.KindBucket, p.BucketRef.From(k.Namespace))}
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
	if k.Spec.AllBuckets != nil {
		key.AllBuckets = rights(*k.Spec.AllBuckets)
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Key{Key: key}}
}

// AdminToken summarises a GarageAdminToken.
func AdminToken(t *v1beta1.GarageAdminToken) *pitcrewv1.Summary {
	s := t.Status
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_AdminToken{AdminToken: &pitcrewv1.AdminToken{
		Metadata: metadata(core.KindAdminToken, &t.ObjectMeta), State: state(t.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster: reference(core.KindCluster, t.Cluster()), Secret: secret(t.Namespace, s.SecretRef),
	}}}
}

// Grant summarises a GarageReferenceGrant.
func Grant(g *v1beta1.GarageReferenceGrant) *pitcrewv1.Summary {
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_ReferenceGrant{ReferenceGrant: &pitcrewv1.ReferenceGrant{
		Metadata: metadata(core.KindGrant, &g.ObjectMeta), State: state(g.Generation, g.Status.ObservedGeneration, "", g.Status.Conditions, g.Status.Problems),
		From: each(g.Spec.From, grantSource),
		To: each(g.Spec.To, func(to v1beta1.GrantTo) *pitcrewv1.Reference {
			return &pitcrewv1.Reference{Kind: to.Kind, Namespace: g.Namespace, Name: to.Name}
		}),
		InUseBy: each(g.Status.InUseBy, func(user v1beta1.GrantUser) *pitcrewv1.Reference {
			return &pitcrewv1.Reference{Kind: user.Kind, Namespace: user.Namespace, Name: user.Name}
		}),
	}}}
}

func grantSource(from v1beta1.GrantFrom) *pitcrewv1.GrantSource {
	source := &pitcrewv1.GrantSource{Kind: from.Kind}
	if from.NamespaceSelector == nil {
		source.Namespaces = &pitcrewv1.GrantSource_Namespace{Namespace: from.Namespace}
	} else if selector, err := metav1.LabelSelectorAsSelector(from.NamespaceSelector); err == nil { // A bad one matches nothing.
		source.Namespaces = &pitcrewv1.GrantSource_NamespaceSelector{NamespaceSelector: selector.String()}
	}
	return source
}

func rights(a v1beta1.Access) *pitcrewv1.Rights {
	return &pitcrewv1.Rights{Read: a.Read, Write: a.Write, Owner: a.Owner}
}

func deletionPolicy(policy v1beta1.DeletionPolicy) string {
	return string(cmp.Or(policy, v1beta1.DeletionDelete))
}

func secret(namespace string, ref *corev1.SecretReference) *pitcrewv1.Reference {
	if ref == nil {
		return nil
	}
	return &pitcrewv1.Reference{Kind: "Secret", Namespace: namespace, Name: ref.Name}
}
