package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func TestExportAdoptsWithoutChangingGarage(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	var (
		site, nameless rig.Bucket
		key            rig.Key
	)
	n.garage.Call(t, "CreateKey",
		`{"name":"Nightly: \"backup\"","allow":{"createBucket":true},"expiration":"2040-01-01T00:00:00.123Z"}`, &key)
	n.garage.Call(t, "CreateKey", `{"name":""}`, nil)
	n.garage.Call(t, "CreateBucket", `{"globalAlias":"www.example"}`, &site)
	n.garage.Call(t, "UpdateBucket?id="+site.ID,
		`{"quotas":{"maxSize":1000001,"maxObjects":0},"websiteAccess":{"enabled":true,"indexDocument":"home.html"}}`,
		nil)
	n.garage.Call(t, "CreateBucket",
		fmt.Sprintf(`{"localAlias":{"accessKeyId":%q,"alias":"mine","allow":{"read":true,"owner":true}}}`,
			key.AccessKeyID), &nameless)
	n.garage.Call(t, "AllowBucketKey",
		fmt.Sprintf(`{"bucketId":%q,"accessKeyId":%q,"permissions":{"write":true}}`, site.ID, key.AccessKeyID), nil)

	manifests := n.w.Pitcrew(t, "", "export", "-n", n.Name).OK(t)
	assert.NotContains(t, manifests, key.SecretAccessKey)
	assert.Equal(t, 3, strings.Count(manifests, "deletionPolicy: Retain"))
	assert.Contains(t, n.w.Pitcrew(t, manifests, "apply", "-n", n.Name, "-f", "-").OK(t),
		"garagekey/nightly-backup is ready")
	assert.Equal(t, site.ID, n.bucketID("www-example"))
	assert.Contains(t, n.w.Pitcrew(t, "", "credentials", "-n", n.Name, "nightly-backup").OK(t),
		"export AWS_SECRET_ACCESS_KEY="+key.SecretAccessKey)
	assert.Empty(t, n.proxy.Writes())

	assert.Contains(t, n.w.Pitcrew(t, manifests, "delete", "-n", n.Name, "-f", "-").OK(t),
		"garagebucket/www-example is gone")
	assert.Len(t, n.garage.Buckets(t), 2)
	assert.Len(t, n.garage.Keys(t), 2)
	result := n.w.Pitcrew(t, manifests+"---\nkind: [", "apply", "-n", n.Name, "-f", "-")
	assert.Regexp(t, `<stdin>:\d+: error: cannot be parsed`, result.Stderr)
	assert.Empty(t, result.Stdout, "nothing is applied from input that does not parse")
}

func TestExportGivesWhatHasNoObjectAndOverwritesNone(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	neighbour := n.neighbour()
	n.admit(neighbour)
	held, heldKey := n.pair()
	n.bucket("lost", "deletionPolicy: Retain")
	neighbour.bucket("theirs", "deletionPolicy: Retain")
	lost, theirs := n.bucketID("lost"), neighbour.bucketID("theirs")
	n.Remove(catalog.Bucket.Type, "lost")
	neighbour.Remove(catalog.Bucket.Type, "theirs")
	var namesake rig.Key
	n.garage.Call(t, "CreateKey", `{"name":"app"}`, &namesake)

	manifests := n.w.Pitcrew(t, "", "export", "-n", n.Name).OK(t)
	assert.Contains(t, manifests, "# Left out: bucket "+theirs+` ["theirs"]`)
	assert.NotContains(t, manifests, held)
	assert.NotContains(t, manifests, heldKey)
	n.w.Pitcrew(t, manifests, "apply", "-n", n.Name, "-f", "-").OK(t)
	assert.Equal(t, []string{lost, heldKey, namesake.AccessKeyID},
		[]string{n.bucketID("lost"), n.keyID("app"), n.keyID("app-" + strings.ToLower(namesake.AccessKeyID))})
	assert.NotContains(t, n.w.Pitcrew(t, "", "export", "-n", n.Name).OK(t), "kind:")
}
