package cluster

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// ConditionSettingsIgnored is present while the spec sets something that the running Garage does not know.
const ConditionSettingsIgnored = "SettingsIgnored"

// ignoredSettings names the fields that a build of Garage starts with and does nothing about. Its age cannot be
// judged if it reports a git hash as its version, nor its features if it reports none.
func ignoredSettings(cluster *v1beta2.GarageCluster, build v1beta2.BuildInfo) string {
	spec := cluster.Spec
	blocks, discovery := optional.OrZero(spec.Blocks), optional.OrZero(spec.Discovery)
	have, unversioned := version.ParseGeneric(strings.TrimPrefix(build.Version, "cargo:"))
	var ignored []string
	for _, setting := range []struct {
		field, since, feature string
		set                   bool
	}{
		{field: "spec.blocks.maxConcurrentReads", since: "2.1.0", set: blocks.MaxConcurrentReads != nil},
		{field: "spec.blocks.maxConcurrentWritesPerRequest", since: "2.2.0", set: blocks.MaxConcurrentWritesPerRequest != nil},
		{field: "spec.admin.traceSink", feature: "telemetry-otlp", set: optional.OrZero(spec.Admin).TraceSink != ""},
		{field: "spec.discovery.consul", feature: "consul-discovery", set: optional.OrZero(discovery.Consul).Enabled},
		{field: "spec.discovery.kubernetes", feature: "kubernetes-discovery", set: optional.OrZero(discovery.Kubernetes).Enabled},
		{field: "spec.k2vApi", feature: "k2v", set: spec.K2VAPI != nil},
	} {
		switch {
		case !setting.set:
		case setting.since != "" && unversioned == nil && have.LessThan(version.MustParseGeneric(setting.since)):
			ignored = append(ignored, fmt.Sprintf("%s needs Garage %s", setting.field, setting.since))
		case setting.feature != "" && len(build.Features) > 0 && !slices.Contains(build.Features, setting.feature):
			ignored = append(ignored, fmt.Sprintf("%s needs a build with %s", setting.field, setting.feature))
		}
	}
	if ignored == nil {
		return ""
	}
	return fmt.Sprintf("%s, and %s is running; change the image, or remove the setting", strings.Join(ignored, ", "),
		build.Version)
}
