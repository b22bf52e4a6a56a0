//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// plantViolations shows that each check can fail: it does real harm to a healthy system, and expects to be told.
func plantViolations(t *testing.T, r *run) {
	ctx := t.Context()
	finds := func(check check, want ...string) {
		t.Helper()
		rig.Eventually(t, func(c *assert.CollectT) {
			found := strings.Join(check(c), "\n")
			for _, text := range want {
				assert.Regexp(c, text, found)
			}
		})
	}
	during := func(require.TestingT) []string { r.prober.round(ctx); return r.violations.all() }
	clear(r.model.buckets[vault].offers)
	require.NoError(t, r.users.applyBucket(ctx, vault))
	r.model.keys["app"] = &key{life: 100}
	require.NoError(t, r.users.applyKey(ctx, "app"))
	r.await(r.statuses, r.garageState, r.access, r.subscriberStates, r.gatewayState, r.goroutines, during)
	rig.Eventually(t, func(c *assert.CollectT) { r.prober.round(ctx); assert.True(c, r.prober.holdsObjects(vault)) })
	require.Empty(t, r.secrets())

	h := newHostile(r)
	h.evict()
	r.await(h.nothingLeft)

	// A name is never taken for a secret, so it goes everywhere.
	r.home.Apply(`{kind: GarageKey, metadata: {name: leak}, spec: {clusterRef: {name: %s}}}`, planted)
	finds(func(require.TestingT) []string { r.prober.askGateway(ctx); return r.secrets() }, "a message holds", "a reply holds", "a log holds", "a status or Event holds")

	for range 2 * goroutineSlack {
		idle, err := net.Dial("tcp", r.Address(stack.PortGateway))
		require.NoError(t, err)
		defer idle.Close()
	}
	finds(r.goroutines, "the gateway has")

	// With these two frozen, nothing is repaired or published.
	defer freeze(r.Process("adapter"))()
	defer freeze(r.Process("watcher"))()
	id, backup, app := r.bucketID(t, vault), r.credentialsOf(t, backupKey), r.credentialsOf(t, "app")
	code, _ := r.s3(ctx, backup, http.MethodDelete, r.prober.objects[0], "")
	require.Equal(t, http.StatusNoContent, code)
	code, reply := r.s3(ctx, backup, http.MethodPut, vault+"?lifecycle",
		"<LifecycleConfiguration><Rule><Status>Enabled</Status><Expiration><Days>9</Days></Expiration></Rule></LifecycleConfiguration>")
	require.Equal(t, http.StatusOK, code, reply)
	finds(r.contents, "object vault/.* is lost", "expires objects after 9 days")

	const change = `{"bucketId":%q,"accessKeyId":%q,"permissions":{%q:true}}`
	r.garage.Call(t, "DenyBucketKey", fmt.Sprintf(change, id, backup.id, "read"), nil)
	r.garage.Call(t, "AllowBucketKey", fmt.Sprintf(change, id, app.id, "owner"), nil)
	finds(during, "key backup was refused read on bucket vault", "key app had owner on bucket vault, which was never declared")
	finds(r.access, "key backup on bucket vault", "key app on bucket vault")

	r.garage.Call(t, "AllowBucketKey", fmt.Sprintf(change, h.targets[handMade], h.intruder.id, "read"), nil)
	r.garage.Call(t, "AllowBucketKey", fmt.Sprintf(change, id, h.firstDeserter.id, "read"), nil)
	r.garage.Call(t, "UpdateBucket?id="+h.targets[handMade], `{"websiteAccess":{"enabled":true,"indexDocument":"a"}}`, nil)
	r.garage.Call(t, "DeleteBucket?id="+h.targets[forbidden], "{}", nil)
	h.probe(ctx)
	finds(during, "the intruder had read on bucket hand-made")
	finds(h.nothingLeft, "deserter-0 still has", "differs on hand-made", "lacks forbidden")

	r.garage.Call(t, "CreateBucket", "{}", nil)
	r.garage.Call(t, "CreateKey", `{"name":"backup"}`, nil)
	r.garage.Call(t, "DeleteKey?id="+app.id, "{}", nil)
	r.garage.Call(t, "UpdateBucket?id="+id, `{"quotas":{"maxObjects":1}}`, nil)
	finds(r.garageState, "has bucket .* too many", "has key .* too many: backup", "lacks key "+app.id, "differs on bucket "+id)

	r.home.Patch(catalog.Bucket.Type, vault, "{spec: {quotas: {maxObjects: 7}}}")
	r.home.Patch(catalog.Cluster.Type, "garage", "{metadata: {labels: {planted: here}}}")
	finds(r.statuses, "vault at generation")
	finds(r.subscriberStates, "a follower differs on .*/vault", "a durable consumer differs on .*/vault", "legacy feed differs on .*/garage")
	finds(r.gatewayState, "the gateway differs on .*/vault")

	for _, verb := range []pb.Verb{pb.Verb_VERB_DELETED, pb.Verb_VERB_CREATED} {
		require.NoError(t, r.subscribers[0].handle(context.Background(), feed.Event{Type: feed.Changed, Change: &pb.Change{Verb: verb, Name: "ghost", Uid: "1"}}))
	}
	finds(during, "ghost was deleted, and it was not")
}
