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

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// Contents are a Garage's buckets and keys that no object holds.
type Contents struct {
	declared Declared
	buckets  []*garage.Bucket
	keys     []*garage.Key
	// foreign are the buckets whose mark keeps the namespace from adopting them.
	foreign []garage.ListedBucket
}

// Read makes one call for each bucket and key, and reads no secret.
func Read(ctx context.Context, client *garage.Client, declared Declared) (Contents, error) {
	c := Contents{declared: declared}
	buckets, err := client.ListBuckets(ctx)
	if err != nil {
		return c, connection.Explain(err)
	}
	keys, err := client.ListKeys(ctx)
	if err != nil {
		return c, connection.Explain(err)
	}
	if max(len(buckets), len(keys)) >= garage.ListLimit {
		return c, fmt.Errorf("this Garage lists only its first %d buckets and keys, so an export would be incomplete",
			garage.ListLimit)
	}
	slices.SortFunc(buckets, func(a, b garage.ListedBucket) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(keys, func(a, b garage.ListedKey) int { return cmp.Compare(a.ID, b.ID) })
	for _, listed := range slices.DeleteFunc(buckets, func(b garage.ListedBucket) bool { return declared.ids[b.ID] }) {
		if stored := mark.Stored(&listed); len(stored.Marks) > 0 && !stored.MarkedFrom(declared.namespace) {
			c.foreign = append(c.foreign, listed)
			continue
		}
		bucket, err := client.GetBucket(ctx, listed.ID)
		if err != nil {
			return c, err
		}
		c.buckets = append(c.buckets, bucket)
	}
	for _, listed := range slices.DeleteFunc(keys,
		func(k garage.ListedKey) bool { return mark.IsKey(k.ID) || declared.ids[k.ID] }) {
		key, err := client.GetKey(ctx, listed.ID)
		if err != nil {
			return c, err
		}
		c.keys = append(c.keys, key)
	}
	return c, nil
}

// Write prints the manifests. They leave out expiry, lifecycle and CORS rules, which Pitcrew then leaves alone.
func (c Contents) Write(cluster string, out io.Writer) error {
	for _, bucket := range c.foreign {
		_, err := fmt.Fprintf(out, "# Left out: bucket %s %+q bears a GarageBucket's mark. "+
			"Apply that object again, or adopt the id in its namespace.\n", bucket.ID, bucket.GlobalAliases)
		if err != nil {
			return err
		}
	}
	var objects []any
	ref, keyNames, taken := core.ClusterReference{Name: cluster}, map[string]string{}, namesBesides(c.declared.keyNames)
	for _, key := range c.keys {
		keyNames[key.AccessKeyID] = taken.choose(key.Name, key.AccessKeyID)
	}
	// A GarageBucket always has a global alias. So a bucket without one gets no object, and its keys name it by id.
	byID, taken := map[string][]v1beta1.BucketPermission{}, namesBesides(c.declared.bucketNames)
	for _, bucket := range c.buckets {
		if len(bucket.GlobalAliases) > 0 {
			objects = append(objects, bucketManifest(bucket, ref, taken, keyNames))
			continue
		}
		for _, key := range bucket.Keys {
			// A spec takes at most 100 bucketPermissions.
			if access := v1beta1.Access(key.Permissions); access.Any() && len(byID[key.AccessKeyID]) < 100 {
				byID[key.AccessKeyID] = append(byID[key.AccessKeyID],
					v1beta1.BucketPermission{BucketID: bucket.ID, Access: access})
			}
		}
	}
	for _, key := range c.keys {
		objects = append(objects, v1beta1.GarageKey{
			TypeMeta:   metav1.TypeMeta{APIVersion: catalog.Key.APIVersion(), Kind: core.KindKey},
			ObjectMeta: metav1.ObjectMeta{Name: keyNames[key.AccessKeyID]},
			Spec: v1beta1.GarageKeySpec{
				ClusterRef: ref, KeyID: key.AccessKeyID, Name: key.Name, DeletionPolicy: v1beta1.DeletionRetain,
				Permissions:       &v1beta1.KeyPermissions{CreateBucket: key.Permissions.CreateBucket},
				BucketPermissions: byID[key.AccessKeyID],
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

func bucketManifest(
	bucket *garage.Bucket, cluster core.ClusterReference, taken names, keyNames map[string]string,
) v1beta1.GarageBucket {
	spec := v1beta1.GarageBucketSpec{
		ClusterRef: cluster, BucketID: bucket.ID, GlobalAlias: slices.Min(bucket.GlobalAliases),
		DeletionPolicy: v1beta1.DeletionRetain,
	}
	if q := bucket.Quotas; q != (garage.Quotas{}) {
		spec.Quotas = &v1beta1.Quotas{MaxObjects: q.MaxObjects}
		if q.MaxSize != nil {
			spec.Quotas.MaxSize = resource.NewQuantity(*q.MaxSize, resource.BinarySI)
		}
	}
	if w := bucket.WebsiteConfig; bucket.WebsiteAccess && w != nil {
		spec.Website = &v1beta1.Website{Enabled: true, IndexDocument: w.IndexDocument, ErrorDocument: w.ErrorDocument}
	}
	byID := func(a, b garage.BucketKey) int { return cmp.Compare(a.AccessKeyID, b.AccessKeyID) }
	for _, key := range slices.SortedFunc(slices.Values(bucket.Keys), byID) {
		name, access := keyNames[key.AccessKeyID], v1beta1.Access(key.Permissions)
		if name != "" && access.Any() {
			spec.KeyPermissions = append(spec.KeyPermissions, v1beta1.KeyPermission{
				KeyRef: v1beta1.Reference{Name: name}, Access: access,
			})
		}
	}
	return v1beta1.GarageBucket{
		TypeMeta:   metav1.TypeMeta{APIVersion: catalog.Bucket.APIVersion(), Kind: core.KindBucket},
		ObjectMeta: metav1.ObjectMeta{Name: taken.choose(spec.GlobalAlias, bucket.ID)}, Spec: spec,
	}
}

// names hands out object names, each once.
type names map[string]bool

func namesBesides(taken []string) names {
	n := names{}
	for _, name := range taken {
		n[name] = true
	}
	return n
}

var unfit = regexp.MustCompile(`[^a-z0-9]+`)

// fit makes text into a part of an object's name, of at most that many characters. It may be empty.
func fit(text string, length int) string {
	text = unfit.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), length)], "-")
}

// choose returns a name that is not taken: the wish, or else that with the id, or else that with a digest of the id.
// An imported key's id may have any form, so two can give the same text.
func (n names) choose(wish, id string) string {
	name := fit(wish, 63)
	for _, suffix := range []string{fit(id, 26), topology.Digest(id, 26)} {
		if name == "" || n[name] {
			name = strings.Trim(fit(wish, 36)+"-"+suffix, "-")
		}
	}
	n[name] = true
	return name
}
