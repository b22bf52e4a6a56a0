//go:build browser

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/stack"
)

var screenshots = flag.String("screenshots", "", "directory in which to save a picture of each page of the dashboard")

func TestToolsGrpcurlAndCurl(t *testing.T) {
	w := rig.Shared(t)
	run := func(name string, args ...string) string { return rig.Run(t, exec.Command(name, args...), "").OK(t) }
	address := w.Address(stack.PortGateway)
	assert.Contains(t, run("grpcurl", "-plaintext", address, "list", "pitcrew.v1.QueryService"), "GetHistory")
	assert.Contains(t, run("grpcurl", "-plaintext", address, "pitcrew.v1.QueryService/ListStorageReports"), "garagebuckets")
	assert.Contains(t, run("grpcurl", "-plaintext", address, "grpc.health.v1.Health/Check"), "SERVING")
	assert.Contains(t, run("curl", "--fail", "-H", "Content-Type: application/json", "-d", "{}", w.URL(stack.PortGateway)+"/pitcrew.v1.QueryService/ListStorageReports"), "garagebuckets")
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

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(rig.Patience))
	allocated, release := chromedp.NewExecAllocator(context.Background(), options...)
	defer release()
	browser, cancel := chromedp.NewContext(allocated)
	defer cancel()
	evaluate := func(t require.TestingT, expression string) string {
		text, err := chromedp.Run(browser, chromedp.Evaluate[string](expression))
		require.NoError(t, err)
		return text
	}
	shows := func(page string, fragments ...string) {
		t.Helper()
		evaluate(t, fmt.Sprintf("location.hash = %q", "#/"+page))
		rig.Eventually(t, func(c *assert.CollectT) {
			text := evaluate(c, "document.body.innerText")
			for _, fragment := range fragments {
				assert.Contains(c, text, fragment)
			}
		})
	}
	snap := func(name, scheme string) {
		if *screenshots != "" {
			_, err := chromedp.Call(browser, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			require.NoError(t, err)
			picture, err := chromedp.Run(browser, chromedp.FullScreenshot(100))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
		}
	}
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(n.w.URL(stack.PortGateway))))
	shows("", "Live", "Zone local", "93%", "60%", "26%", "BucketNotFound")
	snap("overview", "light")
	shows("access", n.Name+"/audit", "read, write")
	snap("access", "dark")
	shows("upgrade", "Safe to upgrade")
	shows("object/GarageKey/"+n.Name+"/reports", "no GarageBucket "+n.Name+"/invoices", "KeyCreated")
	snap("object", "dark")

	shows("buckets", n.Name+"/logs")
	n.bucket("invoices", "")
	shows("buckets", n.Name+"/invoices") // With no reload.

	const markup = `<img src=x onerror="document.title='run'">`
	n.key("reports", "name: %q", markup)
	n.keyID("reports")
	n.Remove(kinds.Key.Type, "reports")
	shows("object/GarageKey/"+n.Name+"/reports", "Deleted", markup)
	assert.Equal(t, "0", evaluate(t, "String(document.querySelectorAll('main img').length)"))
}
