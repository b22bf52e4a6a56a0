//go:build browser

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// prometheus is the URL of a real one, which scrapes the services and evaluates the chart's rules.
type prometheus string

func startPrometheus(t *testing.T, w *rig.World) prometheus {
	var targets []string
	for _, service := range rig.Services {
		targets = append(targets, fmt.Sprintf("%q", strings.TrimPrefix(w.HealthURL(service), "http://")))
	}
	config := writeFile(t,
		fmt.Sprintf(`{global: {scrape_interval: 1s, evaluation_interval: 1s}, rule_files: [%q], `+
			`scrape_configs: [{job_name: pitcrew, static_configs: [{targets: [%s]}]}]}`,
			rig.Root("deploy", "chart", "files", "alerts.yaml"), strings.Join(targets, ",")))
	dir, address := t.TempDir(), (&stack.Stack{PortBase: rig.PortBase(t)}).Address(0)
	child, err := stack.StartChild("prometheus", filepath.Join(dir, "log"),
		exec.Command("prometheus", "--config.file="+config, "--storage.tsdb.path="+dir, "--web.listen-address="+address))
	require.NoError(t, err)
	t.Cleanup(func() {
		if child.Kill(); t.Failed() {
			t.Log(child.Wait())
		}
	})
	return prometheus("http://" + address)
}

func (p prometheus) get(t require.TestingT, path string, data any) {
	code, body := rig.Fetch(t, string(p)+"/api/v1/"+path)
	require.Equal(t, http.StatusOK, code, body)
	require.NoError(t, json.Unmarshal([]byte(body), &struct{ Data any }{data}))
}

// query returns the labels of each series.
func (p prometheus) query(t require.TestingT, expression string) (series []map[string]string) {
	var data struct {
		Result []struct{ Metric map[string]string }
	}
	p.get(t, "query?query="+url.QueryEscape(expression), &data)
	for _, result := range data.Result {
		series = append(series, result.Metric)
	}
	return series
}

var (
	metricName = regexp.MustCompile(`\b(?:pitcrew|process)_\w+`)
	threshold  = regexp.MustCompile(` (>|==) \d+$`)
	labelUse   = regexp.MustCompile(`\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
)

// expectSeries waits until an expression has a result, with every label that text shows.
func (p prometheus) expectSeries(t *testing.T, expression, text string) {
	rig.Eventually(t, func(c *assert.CollectT) {
		series := p.query(c, expression)
		require.NotEmpty(c, series, expression)
		for _, label := range labelUse.FindAllStringSubmatch(text, -1) {
			assert.Contains(c, series[0], label[1], expression)
		}
	})
}

func TestToolsAlertsAboutGarageFireWhenTheyShould(t *testing.T) {
	rig.Run(t, exec.Command("promtool", "test", "rules", filepath.Join("testdata", "alerts.yaml")), "").OK(t)
}

func TestToolsPrometheusHasDataForEveryAlertAndPanel(t *testing.T) {
	n := newTenant(t)
	p := startPrometheus(t, n.w)
	n.bucket("lost", "")
	n.bucket("full", "quotas: {maxSize: 100}")
	n.key("app", "bucketPermissions: [{bucketRef: {name: full}, write: true}], expiresAt: %q",
		time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	n.keyID("app")
	p.expectSeries(t, fmt.Sprintf(`ALERTS{alertname="PitcrewKeyExpiring", key_namespace=%q, key="app"}`, n.Name), "")
	require.NoError(t, n.S3("app").Put("full", "big", strings.Repeat("x", 95)))
	n.garage.Call(t, "DeleteBucket?id="+n.bucketID("lost"), "{}", nil)
	for alert, bucket := range map[string]string{"PitcrewBucketLost": "lost", "PitcrewBucketNearlyFull": "full"} {
		p.expectSeries(t, fmt.Sprintf(`ALERTS{alertname=%q, alertstate="firing", bucket_namespace=%q, bucket=%q}`,
			alert, n.Name, bucket), "")
	}
	n.proxy.Inject(rig.Failing("CreateBucket"))
	n.bucket("failing", "")
	for _, alert := range []string{"PitcrewPassesFailing", "PitcrewObjectsNotReady"} {
		p.expectSeries(t, fmt.Sprintf(`ALERTS{alertname=%q, kind="GarageBucket"}`, alert), "")
	}
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, p.query(c, `ALERTS{alertname=~"PitcrewDown|PitcrewNotReady|PitcrewNoLeader"}`))
	})

	type group struct {
		Name  string
		Rules []struct {
			Query       string
			Annotations map[string]string
		}
	}
	var rules struct{ Groups []group }
	p.get(t, "rules", &rules)
	aboutPitcrew := slices.IndexFunc(rules.Groups, func(g group) bool { return g.Name == "pitcrew" })
	require.NotEqual(t, -1, aboutPitcrew)
	for _, rule := range rules.Groups[aboutPitcrew].Rules {
		for _, name := range metricName.FindAllString(rule.Query, -1) {
			p.expectSeries(t, name, "")
		}
		if threshold.MatchString(rule.Query) {
			p.expectSeries(t, threshold.ReplaceAllString(rule.Query, ""), rule.Annotations["summary"])
		}
	}

	// The other gauges about Garage need Pods, so the tests in ./cluster read them.
	for _, name := range []string{"pitcrew_garage_node_up", "pitcrew_garage_quorum"} {
		p.expectSeries(t, fmt.Sprintf(`%s{garage_namespace=%q, garage_cluster="garage"} == 1`, name, n.Name), "")
	}

	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	text, err := os.ReadFile(rig.Root("deploy", "chart", "files", "dashboard.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		for _, target := range panel.Targets {
			p.expectSeries(t, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"), target.LegendFormat)
		}
	}

	n.w.Stop(t, "reconciler")
	p.expectSeries(t, `ALERTS{alertname="PitcrewDown", service="reconciler"}`, "")
}
