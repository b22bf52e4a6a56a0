package mesh

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// ConditionSettingsIgnored is present while the spec sets something that the running Garage is too old to know.
const ConditionSettingsIgnored = "SettingsIgnored"

// ignoredSettings names the fields that a Garage of that version drops without a word. A build that reports a git
// hash as its version cannot be judged.
func ignoredSettings(cluster *v1beta2.GarageCluster, running string) string {
	have, err := version.ParseGeneric(strings.TrimPrefix(running, "cargo:"))
	if err != nil {
		return ""
	}
	blocks := orZero(cluster.Spec.Blocks)
	var ignored []string
	for _, setting := range []struct {
		field, since string
		set          bool
	}{
		{"spec.blocks.maxConcurrentReads", "2.1.0", blocks.MaxConcurrentReads != nil},
		{"spec.blocks.maxConcurrentWritesPerRequest", "2.2.0", blocks.MaxConcurrentWritesPerRequest != nil},
	} {
		if setting.set && have.LessThan(version.MustParseGeneric(setting.since)) {
			ignored = append(ignored, fmt.Sprintf("%s needs Garage %s", setting.field, setting.since))
		}
	}
	if ignored == nil {
		return ""
	}
	return fmt.Sprintf("%s, and %s is running; upgrade the image, or remove the setting", strings.Join(ignored, ", "), running)
}
