package validate_test

import (
	"strings"
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

const plainKey = `spec: {clusterRef: {name: garage}}`

func TestRotationSettings(t *testing.T) {
	const fromSecret = `importKey: {secretRef: {name: s}}`
	checkSpecs(t, validate.Key, plainKey, map[string]string{
		`rotation: {}`:                                                  "",
		`rotation: {every: 30d, overlap: 0s}`:                           "",
		`rotation: {every: monthly}`:                                    "rotation.every",
		`rotation: {every: 0s}`:                                         "rotation.every",
		`rotation: {every: 59m}`:                                        "rotation.every",
		`rotation: {every: 1h}`:                                         "rotation.overlap",
		`rotation: {every: 1h, overlap: 8h}`:                            "",
		`rotation: {overlap: -1h}`:                                      "rotation.overlap",
		`rotation: {}, keyId: GK1`:                                      "rotation",
		`rotation: {}, ` + fromSecret:                                   "",
		`rotation: {every: 30d}, ` + fromSecret:                         "rotation",
		`rotation: {}, importKey: {accessKeyId: a, secretAccessKey: b}`: "rotation",
	})
	const refused = "metadata.annotations[pitcrew.dev/rotate]"
	for patch, want := range map[string]string{
		``: "", `spec: {` + fromSecret + `}`: refused,
		`metadata: {annotations: {pitcrew.dev/rotate: ` + strings.Repeat("x", 129) + `}}`: refused,
	} {
		key := build[v1beta1.GarageKey](t, plainKey, `metadata: {annotations: {pitcrew.dev/rotate: now}}`, patch)
		assertFaults(t, want, validate.Key(key), patch)
	}
}

func TestTemplatesAreTriedAtAdmission(t *testing.T) {
	with := func(templates string) string { return `secretTemplate: {templates: {` + templates + `}}` }
	checkSpecs(t, validate.Key, plainKey, map[string]string{
		with(`url: '{{ .Endpoint }}/{{ .Bucket }}', p: '{{ secret "s" "k" }}'`): "",

		with(`url: '{{ .Endpoint'`):             "secretTemplate.templates[url]",
		with(`url: '{{ .Endpiont }}'`):          "secretTemplate.templates[url]",
		with(`url: '{{ env "HOME" }}'`):         "secretTemplate.templates[url]",
		with(`"a b": x`):                        "secretTemplate.templates[a b]",
		with(`access-key-id: x`):                "secretTemplate.templates[access-key-id]",
		with(`p: '{{ secret "../s" "k" }}'`):    "secretTemplate.templates",
		with(`p: '{{ secret "subject" "k" }}'`): "secretTemplate.templates",
	})
	checkWarnings(t, validate.KeyWarnings, plainKey, map[string]string{
		`secretTemplate: {additionalData: {url: '{{ .Endpoint }}', json: '{"a": {"b": 1}}'}}`: "secretTemplate.additionalData[url]",
		`secretTemplate: {preset: restic}`:                                  "secretTemplate.preset",
		`secretTemplate: {preset: restic, templates: {RESTIC_PASSWORD: x}}`: "",
	})
}
