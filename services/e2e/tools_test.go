//go:build browser

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

func TestToolsGrpcurlAndCurl(t *testing.T) {
	w := rig.Shared(t)
	run := func(name string, args ...string) string { return rig.Run(t, exec.Command(name, args...), "").OK(t) }
	address := w.Address(stack.PortGateway)
	assert.Contains(t, run("grpcurl", "-plaintext", address, "list", "pitcrew.v1.QueryService"), "GetHistory")
	assert.Contains(t, run("grpcurl", "-plaintext", address, "pitcrew.v1.QueryService/ListStorageReports"), "garagebuckets")
	assert.Contains(t, run("grpcurl", "-plaintext", address, "grpc.health.v1.Health/Check"), "SERVING")
	assert.Contains(t, run("curl", "--fail", "-H", "Content-Type: application/json", "-d", "{}",
		w.URL(stack.PortGateway)+"/pitcrew.v1.QueryService/ListStorageReports"), "garagebuckets")
}

func TestToolsDashboard(t *testing.T) {
	n := newTenant(t)
	for name, percent := range map[string]int{"backups": 94, "photos": 61, "logs": 27} {
		n.bucket(name, "quotas: {maxSize: 10Mi}, keyPermissions: [{keyRef: {name: app}, read: true, write: true}]")
		n.key("app", "")
		n.bucketID(name)
		require.NoError(t, n.S3("app").Put(name, "data", strings.Repeat("x", 10<<20*percent/100)))
	}
	n.key("audit", "allBuckets: {read: true}")
	n.key("reports", "bucketPermissions: [{bucketRef: {name: invoices}, read: true}]")

	page := newBrowser(t)
	page.open(n.w.URL(stack.PortGateway))
	page.shows("", "Live", "Zone local", "93%", "60%", "26%", "BucketNotFound")
	page.snap("overview", "light")
	page.shows("access", n.Name+"/audit", "read, write")
	page.snap("access", "dark")
	page.shows("upgrade", "Safe to upgrade")
	page.shows("object/GarageKey/"+n.Name+"/reports", "no GarageBucket "+n.Name+"/invoices", "KeyCreated")
	page.snap("object", "dark")

	page.shows("buckets", n.Name+"/logs")
	n.bucket("invoices", "")
	page.shows("buckets", n.Name+"/invoices") // With no reload.

	const markup = `<img src=x onerror="document.title='run'">`
	n.key("reports", "name: %q", markup)
	n.keyID("reports")
	n.Remove(catalog.Key.Type, "reports")
	page.shows("object/GarageKey/"+n.Name+"/reports", "Deleted", markup)
	assert.Equal(t, "0", page.evaluate(t, "String(document.querySelectorAll('main img').length)"))
}

// BenchmarkDashboard shows 1,000 buckets and as many keys, which no adapter handles.
func BenchmarkDashboard(b *testing.B) {
	w := rig.NewWorld(b)
	n := &tenant{Space: w.Space(b), w: w}
	eight("pair", 1000, func(name string) { n.createPair(name, "garage") })
	w.Start(b, "watcher", "gateway")
	page := newBrowser(b)
	page.open("about:blank")
	kubectl := rig.Took(func() { w.Kubectl(b, "", "get", "-A", "garagebuckets,garagekeys").OK(b) })
	report := func(what string, do func()) {
		rig.Report(b, rig.Figure{
			What: "1000 pairs: " + what, Value: rig.Took(do), Unit: "s", Beside: "`kubectl get` of them",
			Baseline: kubectl,
		})
	}
	report("the dashboard, from opening it until it is drawn", func() {
		page.open(w.URL(stack.PortGateway))
		page.shows("", "Live", "Show more of 2,000")
	})
	report("its page of buckets", func() { page.shows("buckets", "Show more of 1,000") })
	page.snap("thousand", "light")
}
