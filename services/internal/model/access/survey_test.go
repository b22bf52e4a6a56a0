package access_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

// reportsOf reads objects, each written as "KIND NAMESPACE/NAME" and then the members of a YAML mapping.
// The cluster of a bucket or key is store/garage unless it names another.
func reportsOf(t *testing.T, objects ...string) access.Reports {
	t.Helper()
	reports := access.Reports{
		Grants:  access.Grants{In: map[string][]access.Grant{}},
		Buckets: map[access.Name]access.ReportedBucket{}, Keys: map[access.Name]access.ReportedKey{},
	}
	for _, object := range objects {
		words := strings.SplitN(object+" ", " ", 3)
		name := reportedName(words[1])
		read := func(into any) { require.NoError(t, yaml.UnmarshalStrict([]byte("{"+words[2]+"}"), into), object) }
		switch words[0] {
		case "grant":
			var g v1beta1.GarageReferenceGrant
			read(&g)
			g.Namespace, g.Name = name.Namespace, name.Name
			reports.Grants.In[g.Namespace] = append(reports.Grants.In[g.Namespace], access.GrantOf(&g))
		case "bucket":
			var b v1beta1.GarageBucket
			b.Spec.ClusterRef.Namespace, b.Spec.ClusterRef.Name = "store", "garage"
			read(&b)
			b.Namespace, b.Name = name.Namespace, name.Name
			reports.Buckets[name] = access.ReportedBucketOf(&b)
		default:
			var k v1beta1.GarageKey
			k.Spec.ClusterRef.Namespace, k.Spec.ClusterRef.Name = "store", "garage"
			read(&k)
			k.Namespace, k.Name = name.Namespace, name.Name
			reports.Keys[name] = access.ReportedKeyOf(&k)
		}
	}
	return reports
}

func reportedName(text string) access.Name {
	namespace, name, _ := strings.Cut(text, "/")
	return access.Name{Namespace: namespace, Name: name}
}

const (
	fromGuest   = "from: [{kind: GarageKey, namespace: guest}, {kind: GarageBucket, namespace: guest}]"
	noScope     = "grant store/use spec: {" + fromGuest + ", to: [{kind: GarageCluster}]}"
	wideScope   = "grant store/use spec: {" + fromGuest + ", to: [{kind: GarageCluster, bucketScope: Cluster}]}"
	narrowScope = "grant store/use spec: {" + fromGuest + ", to: [{kind: GarageCluster, bucketScope: Referenced}]}"
	thirdUses   = "grant store/third spec: {from: [{kind: GarageBucket, namespace: third}]}"
	thirdShares = "grant third/share spec: {" + fromGuest + ", to: [{kind: GarageBucket}]}"
	thirdBucket = "bucket third/logs status: {bucketId: b1, globalAlias: logs}"
	// givenB1 is the status of a key whose own entry has given it the bucket b1.
	givenB1 = "status: {buckets: [{bucketId: b1, globalAlias: logs, read: true}], " +
		"effectivePermissions: [{bucketId: b1, source: bucketPermissions}]}"
)

func guestKey(permission, status string) string {
	return fmt.Sprintf("key guest/app spec: {bucketPermissions: [{%s, read: true}]}, %s", permission, status)
}

func TestASurveyJudgesDeclarationsFromStatuses(t *testing.T) {
	const elsewhere = "bucket guest/far spec: {clusterRef: {name: other}}, status: {bucketId: b1}"
	for name, tc := range map[string]struct {
		objects []string
		// want holds each declaration's bucket, and then its refusal or its grants.
		want []string
	}{
		"an alias leads to a granted bucket": {
			[]string{noScope, thirdShares, thirdBucket, guestKey("globalAlias: logs", "")},
			[]string{"b1 [store/use third/share]"},
		},
		"the scope Cluster does not open a third namespace's bucket": {
			[]string{wideScope, thirdBucket, guestKey("bucketId: B1", "")}, []string{"b1 ReferenceNotPermitted"},
		},
		"an id that no status has is taken to exist": {
			[]string{noScope, guestKey("bucketId: b9", "")}, []string{"b9 BucketScopeDenied"},
		},
		"so is an alias, whose id stays unknown": {
			[]string{wideScope, guestKey("globalAlias: by-hand", "")}, []string{" [store/use]"},
		},
		"allBuckets covers only the buckets that are known to exist": {
			[]string{
				wideScope, "key guest/app spec: {allBuckets: {read: true}}", "bucket store/own status: {bucketId: b2}",
				"key store/hopeful spec: {bucketPermissions: [{bucketId: b9}]}",
			},
			[]string{"b2 [store/use]"},
		},
		"a right that the adapter gave shows a retained bucket": {
			[]string{noScope, guestKey("globalAlias: logs", givenB1)}, []string{"b1 [store/use]"},
		},
		"a right that was given by hand shows nothing": {
			[]string{noScope, guestKey("bucketId: b1", "status: {buckets: [{bucketId: b1}]}")},
			[]string{"b1 BucketScopeDenied"},
		},
		"a bucket of another cluster is in another Garage": {
			[]string{noScope, elsewhere, guestKey("bucketRef: {name: far}", "")}, []string{" OtherGarage"},
		},
		"unless the key reaches it": {
			[]string{noScope, elsewhere, guestKey("bucketRef: {name: far}", givenB1)}, []string{"b1 [store/use]"},
		},
		"another cluster's claim gives way": {
			[]string{noScope, elsewhere, thirdBucket, guestKey("bucketId: b1", "")},
			[]string{"b1 ReferenceNotPermitted"},
		},
		"a bucket offers rights": {
			[]string{
				noScope, "key guest/app",
				"bucket guest/own spec: {keyPermissions: [{keyRef: {name: app}}]}, status: {bucketId: b2}",
			},
			[]string{"b2 [store/use]"},
		},
		"a key that does not exist has no answer": {[]string{noScope}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var have []string
			for _, d := range reportsOf(t, tc.objects...).Survey().Rights(reportedName("guest/app")).Declarations {
				outcome := fmt.Sprint(d.Grants)
				if d.Refusal != nil {
					outcome = d.Refusal.Reason
				}
				have = append(have, d.BucketID+" "+outcome)
			}
			assert.Equal(t, tc.want, have)
		})
	}
}

func TestTheUsersOfAGrant(t *testing.T) {
	const offer = "spec: {keyPermissions: [{keyRef: {name: app, namespace: third}}]}"
	const consent = "grant third/share spec: {" + fromGuest + ", to: [{kind: GarageKey}]}"
	for name, tc := range map[string]struct {
		objects []string
		want    string
	}{
		"a reference counts before its bucket exists": {
			[]string{thirdShares, guestKey("bucketRef: {name: logs, namespace: third}", "")}, "[] [guest/app]",
		},
		"an alias counts once it gives rights": {
			[]string{thirdShares, guestKey("globalAlias: logs", givenB1), thirdBucket}, "[] [guest/app]",
		},
		"a right that was given by hand does not": {
			[]string{thirdShares, "key guest/app status: {buckets: [{bucketId: b1}]}", thirdBucket}, "[] []",
		},
		"nor does a reference that the grant does not cover": {
			[]string{consent, guestKey("bucketRef: {name: logs, namespace: third}", "")}, "[] []",
		},
		"an offer counts for its bucket": {[]string{consent, "bucket guest/own " + offer}, "[guest/own] []"},
	} {
		t.Run(name, func(t *testing.T) {
			buckets, keys := reportsOf(t, append(tc.objects, noScope)...).Survey().Users(reportedName("third/share"))
			assert.Equal(t, tc.want, fmt.Sprint(buckets, keys))
		})
	}
}

func TestLossesUnderTheDefaultScope(t *testing.T) {
	const (
		all       = "key guest/app spec: {allBuckets: {read: true}}, status: {clusterWide: true"
		adoption  = "bucket guest/old spec: {bucketId: b1}, status: {"
		denied    = ", conditions: [{type: Ready, reason: BucketScopeDenied}]}"
		annotated = "grant store/use metadata: {annotations: {pitcrew.dev/bucket-scope: %s}}, spec: {" + fromGuest + "}"
		entry     = "guest/app spec.bucketPermissions[0]"
	)
	for name, tc := range map[string]struct {
		grant   string
		objects []string
		want    []string
	}{
		"allBuckets":                  {objects: []string{all + "}"}, want: []string{"guest/app spec.allBuckets"}},
		"a hand-made bucket by id":    {objects: []string{guestKey("bucketId: b1", givenB1)}, want: []string{entry}},
		"a hand-made bucket by alias": {objects: []string{guestKey("globalAlias: logs", givenB1)}, want: []string{entry}},
		"by an alias that the status does not show": {
			objects: []string{guestKey("globalAlias: second", givenB1)}, want: []string{entry},
		},
		"an adoption": {objects: []string{adoption + "bucketId: b1}"}, want: []string{"guest/old spec.bucketId"}},
		"an adoption whose offer lacks a grant": {
			objects: []string{adoption + "bucketId: b1, conditions: [{type: Ready, reason: ReferenceNotPermitted}]}"},
			want:    []string{"guest/old spec.bucketId"},
		},
		"a third namespace's bucket, as garage-operator reports it": {
			objects: []string{
				thirdUses, thirdBucket,
				guestKey("bucketId: b1", "status: {buckets: [{bucketId: b1}], managedBucketGrants: [b1]}"),
			},
			want: []string{entry},
		},

		"the field states Cluster":         {grant: wideScope, objects: []string{all + "}"}},
		"the field states Referenced":      {grant: narrowScope, objects: []string{all + "}"}},
		"the annotation states Cluster":    {grant: fmt.Sprintf(annotated, "Cluster"), objects: []string{all + "}"}},
		"the annotation states Referenced": {grant: fmt.Sprintf(annotated, "Referenced"), objects: []string{all + "}"}},
		"a mistyped annotation states nothing": {
			grant: fmt.Sprintf(annotated, "cluster"), objects: []string{all + "}"},
			want: []string{"guest/app spec.allBuckets"},
		},

		"a key with no grant loses nothing": {grant: thirdUses, objects: []string{all + "}"}},
		"nor does the cluster's namespace":  {objects: []string{strings.Replace(all, "guest", "store", 1) + "}"}},
		"a granted bucket stays": {
			objects: []string{thirdShares, thirdBucket, guestKey("bucketId: b1", givenB1)},
		},
		"so does a bucket of the namespace": {
			objects: []string{"bucket guest/own status: {bucketId: b1}", guestKey("bucketId: b1", givenB1)},
		},
		"allBuckets that never worked":        {objects: []string{"key guest/app spec: {allBuckets: {read: true}}"}},
		"allBuckets that is refused already":  {objects: []string{all + denied}},
		"an id that never worked":             {objects: []string{guestKey("bucketId: b1", "")}},
		"an alias that never worked":          {objects: []string{guestKey("globalAlias: logs", "")}},
		"an adoption that never worked":       {objects: []string{adoption + "}"}},
		"an adoption that is refused already": {objects: []string{adoption + "bucketId: b1" + denied}},
		"a right that an offer gave": {objects: []string{guestKey("bucketId: b1",
			"status: {buckets: [{bucketId: b1}], managedBucketGrants: [b1], "+
				"effectivePermissions: [{bucketId: b1, source: keyPermissions}]}")}},
	} {
		t.Run(name, func(t *testing.T) {
			var have []string
			for _, loss := range reportsOf(t, append(tc.objects, cmp.Or(tc.grant, noScope))...).LossesUnderDefaultScope() {
				have = append(have, loss.Object.String()+" "+strings.Fields(loss.Cause)[0])
				assert.Equal(t, []access.Name{reportedName("store/use")}, loss.Grants)
			}
			assert.Equal(t, tc.want, have)
		})
	}
}
