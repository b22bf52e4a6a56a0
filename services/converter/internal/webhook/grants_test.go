package webhook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

var (
	garage   = access.Name{Namespace: "store", Name: "garage"}
	inGuest  = access.Name{Namespace: "guest", Name: "app"}
	inThird  = access.Name{Namespace: "third", Name: "logs"}
	later    = access.Name{Namespace: "guest", Name: "later"}
	narrow   = grantsWith(v1beta1.ScopeReferenced)
	wide     = grantsWith(v1beta1.ScopeCluster)
	noGrants access.Grants
)

func grantsWith(scope v1beta1.BucketScope) access.Grants {
	return access.Grants{In: map[string][]access.Grant{"store": {{
		From: []v1beta1.GrantFrom{{Kind: core.KindKey, Namespace: "guest"}, {Kind: core.KindBucket, Namespace: "guest"}},
		To:   []v1beta1.GrantTo{{Kind: core.KindCluster, BucketScope: scope}},
	}}}}
}

func fieldsOf(warnings []string) string {
	var fields []string
	for _, warning := range warnings {
		fields = append(fields, strings.Fields(warning)[0])
	}
	return strings.Join(fields, " ")
}

func TestAKeyIsWarnedOfWhatOnlyAGrantCanAllow(t *testing.T) {
	const entry = "spec.bucketPermissions[0]"
	asking := func(r access.Request) access.Key { return access.Key{Requests: []access.Request{r}} }
	all := access.Key{AllBuckets: &v1beta1.Access{Read: true}}
	pending := []access.ReportedBucket{
		{Bucket: access.Bucket{Name: inGuest, Cluster: garage, Alias: "mine"}},
		{Bucket: access.Bucket{Name: access.Name{Namespace: "store", Name: "b"}, Cluster: garage, Alias: "theirs"}},
	}
	for name, tc := range map[string]struct {
		grants access.Grants
		key    access.Key
		want   string
	}{
		"no grant for the cluster, said once":   {noGrants, all, "spec.clusterRef"},
		"allBuckets out of scope":               {narrow, all, "spec.allBuckets"},
		"allBuckets in scope":                   {wide, all, ""},
		"a third namespace's bucket":            {wide, asking(access.Request{Bucket: inThird}), entry},
		"a bucket that is yet to be applied":    {narrow, asking(access.Request{Bucket: later}), ""},
		"the alias of a bucket not yet made":    {narrow, asking(access.Request{Alias: "mine"}), ""},
		"the alias of the cluster's own bucket": {narrow, asking(access.Request{Alias: "theirs"}), entry},
		"an unknown id out of scope":            {narrow, asking(access.Request{ID: "b1"}), entry},
		"an unknown id in scope":                {wide, asking(access.Request{ID: "b1"}), ""},
	} {
		tc.key.Name, tc.key.Cluster = inGuest, garage
		assert.Equal(t, tc.want, fieldsOf(warnOfKey(tc.grants, access.ReportedKey{Key: tc.key}, pending)), name)
	}
}

func TestABucketIsWarnedOfWhatOnlyAGrantCanAllow(t *testing.T) {
	for name, tc := range map[string]struct {
		grants access.Grants
		bucket access.Bucket
		want   string
	}{
		"no grant, said once":                  {noGrants, access.Bucket{Offers: []access.Offer{{Key: inGuest}}}, "spec.clusterRef"},
		"a new bucket":                         {narrow, access.Bucket{Offers: []access.Offer{{Key: inGuest}}}, ""},
		"an adoption out of scope":             {narrow, access.Bucket{Adopts: "b1"}, "spec.bucketId"},
		"an adoption in scope":                 {wide, access.Bucket{Adopts: "b1"}, ""},
		"one that the adapter has let through": {narrow, access.Bucket{Adopts: "b1", ID: "b1"}, ""},
		"an offer without consent": {
			wide, access.Bucket{Offers: []access.Offer{{Key: inThird}}}, "spec.keyPermissions[0].keyRef",
		},
	} {
		tc.bucket.Name, tc.bucket.Cluster = inGuest, garage
		assert.Equal(t, tc.want, fieldsOf(warnOfBucket(tc.grants, access.ReportedBucket{Bucket: tc.bucket})), name)
	}
}
