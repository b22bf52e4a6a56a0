//go:build browser

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

var screenshots = flag.String("screenshots", "", "directory in which to save a picture of each page of the dashboard")

// browser is a headless Chromium that can reach only loopback.
type browser struct {
	t   testing.TB
	tab context.Context
}

func newBrowser(t testing.TB) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(rig.Patience))
	allocated, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	tab, cancel := chromedp.NewContext(allocated)
	t.Cleanup(cancel)
	return browser{t, tab}
}

func (b browser) open(url string) { require.NoError(b.t, chromedp.Do(b.tab, chromedp.Navigate(url))) }

func (b browser) evaluate(t require.TestingT, expression string) string {
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string](expression))
	require.NoError(t, err)
	return text
}

// shows goes to a page of the dashboard, and waits until its text holds every fragment.
func (b browser) shows(page string, fragments ...string) {
	b.t.Helper()
	b.evaluate(b.t, fmt.Sprintf("location.hash = %q", "#/"+page))
	rig.Eventually(b.t, func(c *assert.CollectT) {
		text := b.evaluate(c, "document.body.innerText")
		for _, fragment := range fragments {
			assert.Contains(c, text, fragment)
		}
	})
}

// snap saves a picture, if asked to.
func (b browser) snap(name, scheme string) {
	if *screenshots == "" {
		return
	}
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
	picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
}
