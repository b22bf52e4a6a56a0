// Package export turns what a Garage holds into manifests that adopt it as it is.
package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/site"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
)

// Contents are a Garage's buckets and keys, less those that Pitcrew made for a GarageBucket or for itself.
type Contents struct {
	Buckets []*garage.Bucket
	Keys    []*garage.Key
}

// Read makes one call for each bucket and key, and reads no secret.
func Read(ctx context.Context, client *garage.Client) (c Contents, err error) {
	buckets, err := client.ListBuckets(ctx)
	if err != nil {
		return c, site.Explain(err)
	}
	keys, err := client.ListKeys(ctx)
	if err != nil {
		return c, site.Explain(err)
	}
	if max(len(buckets), len(keys)) >= garage.ListLimit {
		return c, fmt.Errorf("this Garage lists only its first %d buckets and keys, so an export would be incomplete", garage.ListLimit)
	}
	for _, listed := range slices.DeleteFunc(buckets, func(b garage.ListedBucket) bool { return mark.Marked(&b) }) {
		bucket, err := client.GetBucket(ctx, listed.ID)
		if err != nil {
			return c, err
		}
		c.Buckets = append(c.Buckets, bucket)
	}
	for _, listed := range slices.DeleteFunc(keys, func(k garage.ListedKey) bool { return mark.IsKey(k.ID) }) {
		key, err := client.GetKey(ctx, listed.ID)
		if err != nil {
			return c, err
		}
		c.Keys = append(c.Keys, key)
	}
	slices.SortFunc(c.Buckets, func(a, b *garage.Bucket) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(c.Keys, func(a, b *garage.Key) int { return cmp.Compare(a.AccessKeyID, b.AccessKeyID) })
	return c, nil
}

// Write prints the manifests. What they leave out (expiry, lifecycle and CORS rules) Pitcrew leaves alone.
func (c Contents) Write(cluster string, out io.Writer) error {
	var objects []any
	ref, keyNames, taken := core.ClusterReference{Name: cluster}, map[string]string{}, names{}
	for _, key := range c.Keys {
		keyNames[key.AccessKeyID] = taken.choose(key.Name, key.AccessKeyID)
	}
	// A GarageBucket would give a bucket without a global alias one, so its keys declare their rights by id.
	byID, taken := map[string][]v1beta1.BucketPermission{}, names{}
	for _, bucket := range c.Buckets {
		if len(bucket.GlobalAliases) > 0 {
			objects = append(objects, bucketManifest(bucket, ref, taken, keyNames))
			continue
		}
		for _, key := range bucket.Keys {
			if access := v1beta1.Access(key.Permissions); access.Any() && len(byID[key.AccessKeyID]) < 100 { // The most that a spec takes.
				byID[key.AccessKeyID] = append(byID[key.AccessKeyID], v1beta1.BucketPermission{BucketID: bucket.ID, Access: access})
			}
		}
	}
	for _, key := range c.Keys {
		objects = append(objects, v1beta1.GarageKey{
			TypeMeta: metav1.TypeMeta{APIVersion: kinds.Key.APIVersion(), Kind: core.KindKey}, ObjectMeta: metav1.ObjectMeta{Name: keyNames[key.AccessKeyID]},
			Spec: v1beta1.GarageKeySpec{
				ClusterRef: ref, KeyID: key.AccessKeyID, Name: key.Name, DeletionPolicy: v1beta1.DeletionRetain,
				Permissions: &v1beta1.KeyPermissions{CreateBucket: key.Permissions.CreateBucket}, BucketPermissions: byID[key.AccessKeyID],
			},
		})
	}
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err == nil {
			_, err = fmt.Fprintf(out, "---\n%s", text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func bucketManifest(bucket *garage.Bucket, cluster core.ClusterReference, taken names, keyNames map[string]string) v1beta1.GarageBucket {
	spec := v1beta1.GarageBucketSpec{ClusterRef: cluster, BucketID: bucket.ID, GlobalAlias: slices.Min(bucket.GlobalAliases), DeletionPolicy: v1beta1.DeletionRetain}
	if q := bucket.Quotas; q != (garage.Quotas{}) {
		if spec.Quotas = (&v1beta1.Quotas{MaxObjects: q.MaxObjects}); q.MaxSize != nil {
			spec.Quotas.MaxSize = resource.NewQuantity(*q.MaxSize, resource.BinarySI)
		}
	}
	if w := bucket.WebsiteConfig; bucket.WebsiteAccess && w != nil {
		spec.Website = &v1beta1.Website{Enabled: true, IndexDocument: w.IndexDocument, ErrorDocument: w.ErrorDocument}
	}
	for _, key := range slices.SortedFunc(slices.Values(bucket.Keys), func(a, b garage.BucketKey) int { return cmp.Compare(a.AccessKeyID, b.AccessKeyID) }) {
		name, access := keyNames[key.AccessKeyID], v1beta1.Access(key.Permissions)
		if name != "" && access.Any() {
			spec.KeyPermissions = append(spec.KeyPermissions, v1beta1.KeyPermission{KeyRef: v1beta1.Reference{Name: name}, Access: access})
		}
	}
	return v1beta1.GarageBucket{
		TypeMeta:   metav1.TypeMeta{APIVersion: kinds.Bucket.APIVersion(), Kind: core.KindBucket},
		ObjectMeta: metav1.ObjectMeta{Name: taken.choose(spec.GlobalAlias, bucket.ID)}, Spec: spec,
	}
}

// names hands out object names, each once.
type names map[string]bool

var unfit = regexp.MustCompile(`[^a-z0-9]+`)

func (n names) choose(wish, id string) string {
	name := unfit.ReplaceAllString(strings.ToLower(wish), "-")
	name = strings.Trim(name[:min(len(name), 63)], "-")
	if name == "" || n[name] {
		name = strings.TrimLeft(fmt.Sprintf("%.36s-%.26s", name, strings.ToLower(id)), "-")
	}
	n[name] = true
	return name
}
