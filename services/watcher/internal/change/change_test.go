package change

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func object(t *testing.T, version, metadata, rest string) Object {
	raw, err := yaml.YAMLToJSON([]byte(`{metadata: {name: a, uid: u, resourceVersion: "` + version + `", ` + metadata +
		`}, ` + rest + `}`))
	require.NoError(t, err)
	o, err := Parse(catalog.Descriptor{}, raw)
	require.NoError(t, err)
	return o
}

func TestWhatCountsAsAChange(t *testing.T) {
	const same = `spec: {importKey: {secretAccessKey: old}}, status: {phase: Pending}`
	for name, tc := range map[string]struct {
		metadata, rest string
		want           []string
	}{
		"a rewrite that changes nothing is no news": {"", same, nil},
		"nor is kubectl's copy of the spec": {
			`annotations: {kubectl.kubernetes.io/last-applied-configuration: x}`, same, nil,
		},
		"status alone has its own verb": {
			"", `spec: {importKey: {secretAccessKey: old}}, status: {phase: Ready}`, []string{"status", "status.phase"},
		},
		"a secret is compared before it is removed": {
			"", `spec: {importKey: {secretAccessKey: new}}, status: {phase: Pending}`,
			[]string{"updated", "spec.importKey.secretAccessKey"},
		},
		"a key with dots is quoted": {
			`labels: {a.b/c: d}`, same, []string{"updated", `metadata.labels["a.b/c"]`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, last := Seen(catalog.Descriptor{}, Last{}, object(t, "1", "", same))
			var got []string
			if c, _ := Seen(catalog.Descriptor{}, last, object(t, "2", tc.metadata, tc.rest)); c != nil {
				got = append([]string{feed.VerbToken(c.GetVerb())}, c.GetChangedPaths()...)
				assert.Equal(t, last.ID, c.GetPreviousId())
			}
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestRedactionGoesByTheFieldsName(t *testing.T) {
	c, _ := Seen(catalog.Descriptor{}, Last{}, object(t, "1", "", `spec: {connectTo: {adminApiEndpoint: "http://u:SECRET@host:1/x?t=SECRET"},
      pools: [{podTemplate: {env: [{name: A, value: SECRET}]}}], probe: {httpHeaders: [{name: B, value: SECRET}]}}`))
	assert.NotContains(t, string(c.GetObjectJson()), "SECRET")
	assert.Contains(t, string(c.GetObjectJson()), `"http://host:1/x"`)
	assert.Contains(t, string(c.GetObjectJson()), `[{"name":"A"}]`)
}
