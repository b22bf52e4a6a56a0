package plan

import (
	"testing"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/s3"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	fieldtest.Kind[v1beta1.GarageBucket]{
		Bases: []*v1beta1.GarageBucket{{Spec: v1beta1.GarageBucketSpec{
			Quotas: &v1beta1.Quotas{}, Website: &v1beta1.Website{Enabled: true},
			CORS: &v1beta1.CORS{Rules: []v1beta1.CORSRule{{AllowedOrigins: []string{"https://example.com"}}}},
		}}},
		Outcome: func(b *v1beta1.GarageBucket) any {
			_, usage := NearlyFull(b.Spec.Quotas, &garage.Bucket{})
			return []any{
				Bucket(b, &garage.Bucket{}, nil, nil), usage,
				s3.Text(s3.Lifecycle, s3.LifecycleRules(b.Spec.Lifecycle)), s3.Text(s3.CORS, s3.CORSRules(b.Spec.CORS)),
			}
		},
		Except: fieldtest.RouteBucketFields,
		Faults: validate.Bucket, Warnings: validate.BucketWarnings,
		CalledOut: []string{"spec.clusterRef.kubeConfigSecretRef"},
		ReadBy: map[string][]string{
			"spec.clusterRef": {
				"internal/model/access:BucketOf", "api/garage/v1beta1:Cluster", "api/garage/core:From",
			},
			"spec.bucketId":              {"internal/model/access:BucketOf"},
			"spec.deletionPolicy":        {"adapter/internal/bucket:observe"},
			"spec.localAliases":          {"adapter/internal/bucket:readAliasKeys"},
			"spec.keyPermissions":        {"internal/model/access:BucketOf", "internal/model/access:Union"},
			"spec.keyPermissions.keyRef": {"internal/model/access:BucketOf", "api/garage/v1beta1:From"},
		},
	}.Check(t)

	fieldtest.Kind[v1beta1.GarageKey]{
		Bases: []*v1beta1.GarageKey{{Spec: v1beta1.GarageKeySpec{
			SecretTemplate: &v1beta1.SecretTemplate{
				IncludeBucketName: new(true), IncludeWebsiteURL: new(true), IncludeCredentialsFile: new(true),
			},
		}}},
		Outcome: func(k *v1beta1.GarageKey) any {
			secret, _ := Secret(k, Pair{"id", "secret"}, Content{
				Endpoint: "http://s3", PublicEndpoint: "https://s3", Region: "garage", Bucket: "photos", WebsiteURL: "http://web",
			})
			return []any{Key(k, &garage.Key{Expiration: new(time.Unix(0, 0))}), secret}
		},
		Faults: validate.Key, Warnings: validate.KeyWarnings,
		CalledOut: []string{"spec.clusterRef.kubeConfigSecretRef"},
		ReadBy: map[string][]string{
			"spec.clusterRef": {
				"internal/model/access:KeyOf", "api/garage/v1beta1:Cluster", "api/garage/core:From",
			},
			"spec.deletionPolicy":                {"adapter/internal/key:planDeletion"},
			"spec.secretTemplate.preset":         {"api/keytemplate:Of"},
			"spec.rotation.every":                {"adapter/internal/key:nextRotation", "api/garage/v1beta1:RotationInterval"},
			"spec.rotation.overlap":              {"adapter/internal/key:switchStep", "api/garage/v1beta1:RotationOverlap"},
			"spec.keyId":                         {"adapter/internal/key:planPair"},
			"spec.importKey":                     {"adapter/internal/key:readImportedPair"},
			"spec.importKey.accessKeyIdKey":      {"adapter/internal/key:readSourcePair", "api/garage/v1beta1:DataKeys"},
			"spec.importKey.secretAccessKeyKey":  {"adapter/internal/key:readSourcePair", "api/garage/v1beta1:DataKeys"},
			"spec.allBuckets":                    {"internal/model/access:KeyOf", "internal/model/access:Union"},
			"spec.bucketPermissions":             {"internal/model/access:KeyOf", "internal/model/access:Union"},
			"spec.bucketPermissions.bucketId":    {"internal/model/access:KeyOf"},
			"spec.bucketPermissions.globalAlias": {"internal/model/access:KeyOf"},
			"spec.bucketPermissions.bucketRef": {
				"internal/model/access:KeyOf", "api/garage/v1beta1:From",
			},
		},
	}.Check(t)
}
