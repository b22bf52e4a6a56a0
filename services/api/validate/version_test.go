package validate_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestAnImageKeepsItsMajorVersionAndDoesNotGoBack(t *testing.T) {
	const runs = `status: {image: "garage:v2.4.1"}`
	changes := map[string]string{
		`image: "garage:v2.6.0"`: "", `image: "garage:v2.4.0"`: "", `image: "garage:latest"`: "", `image: null`: "",
		`image: "garage:v2.3.0"`: "image", `image: "garage:v3.0.0-beta1"`: "image", `image: "garage:v1.9.0"`: "image",
	}
	checkChanges(t, validate.ClusterChange, []string{storage, runs}, changes)
	checkChanges(t, func(old, next *v1beta1.GarageNode) field.ErrorList { return validate.NodeChange(old, next, nil) },
		[]string{node, `status: {version: "v2.4.1"}`}, changes)

	// An image that never ran can be taken back.
	checkChanges(t, validate.ClusterChange, []string{storage, runs, `spec: {image: "garage:v2.9.0"}`},
		map[string]string{`image: "garage:v2.4.1"`: ""})

	old := build[v1beta2.GarageCluster](t, storage, runs)
	for accepted, want := range map[string]string{`"2.3.0"`: "", `v2.3.0`: "", `"2.2.0"`: "image", `"true"`: "image"} {
		next := build[v1beta2.GarageCluster](t, storage, `spec: {image: "garage:v2.3.0"}`,
			`metadata: {annotations: {pitcrew.dev/accept-garage-version: `+accepted+`}}`)
		assertFaults(t, want, validate.ClusterChange(old, next), accepted)
	}
}

func TestWhatAVersionCannotDoIsWarnedOf(t *testing.T) {
	const (
		discovery = `discovery: {kubernetes: {enabled: true}}`
		endpoint  = `s3Api: {publicEndpoint: "https://s3.example.test"}`
		token     = `discovery: {consul: {enabled: true, tokenSecretRef: {name: t}}}`
	)
	checkWarnings(t, validate.ClusterWarnings, storage, map[string]string{
		`image: "g:v3.0.0"`:               "image",
		`image: "g:v2.3.0", ` + discovery: "discovery",
		`image: "g:v2.4.1", ` + discovery: "",
		`image: "g:v2.4.1", ` + endpoint:  "s3Api.publicEndpoint",
		`image: "g:custom", ` + endpoint:  "",
		`image: "g:v2.2.0", ` + token:     "discovery.consul.tokenSecretRef",
	})
	checkWarnings(t, validate.ClusterWarnings, storage+`, status: {image: "g:v2.3.0"}`, map[string]string{discovery: "discovery"})
	checkSpecs(t, validate.Cluster, storage, map[string]string{
		`s3Api: {publicEndpoint: s3.example.test}`:                         "s3Api.publicEndpoint",
		`s3Api: {publicEndpointPathStyle: false}`:                          "s3Api.rootDomain",
		`s3Api: {publicEndpointPathStyle: false, rootDomain: .s3.example}`: "",
	})
}
