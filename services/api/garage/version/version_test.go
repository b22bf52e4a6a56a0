package version_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/version"
)

const digestOf230 = "@sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690"

func spelt(v version.Version, known bool) string {
	if !known {
		return ""
	}
	return v.String()
}

func TestReadingVersions(t *testing.T) {
	for text, want := range map[string]string{
		"v2.3.0": "2.3.0", "cargo:2.10.1": "2.10.1", "git:v2.2.0-modified": "2.2.0", "v3.0.0-beta1": "3.0.0", " 2.4 ": "2.4.0",
		"git:23647ad-modified": "", "": "", "2026.11.1": "", "1.2.3.4": "",
	} {
		assert.Equal(t, want, spelt(version.Reported(text)), text)
	}
	for image, want := range map[string]string{
		version.DefaultImage():               "2.6.0",
		"registry.test:5000/garage:v2.4.1":   "2.4.1",
		"garage" + digestOf230:               "2.3.0",
		"garage:v2.6.0" + digestOf230:        "2.3.0",
		"garage:v2.7.0@sha256:0123":          "2.7.0",
		"registry.test:5000/garage":          "",
		"garage:latest":                      "",
		"garage:1":                           "",
		"garage:23647ad1c0ffee1c0ffee1c0ffe": "",
	} {
		assert.Equal(t, want, spelt(version.OfImage(image)), image)
	}
}

func TestAnImageKeepsItsVersionInAnotherRepository(t *testing.T) {
	for image, want := range map[string]string{
		"a/garage:v2.3.0" + digestOf230:         "b:5000/garage:v2.3.0",
		"a/garage" + digestOf230:                "b:5000/garage" + digestOf230,
		"b:5000/garage:v2.3.0" + digestOf230:    "b:5000/garage:v2.3.0" + digestOf230,
		"registry.test:5000/garage-with-no-tag": "b:5000/garage",
	} {
		assert.Equal(t, want, version.InRepository(image, "b:5000/garage"))
	}
}

func TestWhatTheTableSays(t *testing.T) {
	of := func(text string) version.Version {
		v, _ := version.Reported(text)
		return v
	}
	for text, crashes := range map[string]bool{"2.2.0": false, "2.3.0": true, "2.4.0": true, "2.4.1": false, "2.9.0": false} {
		assert.Equal(t, crashes, of(text).CrashesWithDiscovery(), text)
	}
	assert.False(t, of("2.4.1").Has(version.PublicEndpoints))
	assert.True(t, of("2.5.0").Has(version.PublicEndpoints))
	assert.True(t, of("2.10.0").Has(version.WebUI))
	assert.Len(t, of("2.3.0").KnownFaults(), 2)
	assert.Empty(t, version.Default.KnownFaults())
	assert.False(t, of("3.0.0").Supported())

	for next, risky := range map[string]bool{"2.4.0": false, "2.6.0": false, "2.3.9": true, "3.5.0": true, "1.9.0": true} {
		assert.Equal(t, risky, of("2.4.1").RiskOfChangeTo(of(next)) != "", next)
	}
}
