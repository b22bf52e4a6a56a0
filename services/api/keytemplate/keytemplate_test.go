package keytemplate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/keytemplate"
)

const awkward = "a'b\"c: #d\n$e\\"

func values() keytemplate.Values {
	return keytemplate.Values{
		AccessKeyID: "id", SecretAccessKey: "hunter2", Endpoint: "http://s3:3900", PublicEndpoint: "https://s3.example.test",
		Region: "garage", Bucket: "a", Buckets: []string{"a", "b"},
		Sources: map[keytemplate.Source]string{{Secret: "s", Key: "k"}: awkward},
	}
}

func render(text string, with keytemplate.Values) (string, error) {
	set, err := keytemplate.Parse(map[string]string{"entry": text})
	if err != nil {
		return "", err
	}
	entries, err := set.Render(with)
	return entries["entry"], err
}

func TestRendering(t *testing.T) {
	for text, want := range map[string]string{
		``: ``,
		`{{ .AccessKeyID }}:{{ .SecretAccessKey }}@{{ .Host }} {{ .Scheme }} {{ .Region }}`: `id:hunter2@s3:3900 http garage`,
		`{{ .PublicEndpoint }}/{{ .Bucket }}`:                                               `https://s3.example.test/a`,
		`{{ range $i, $b := .Buckets }}{{ $i }}={{ $.Endpoint }}/{{ $b }} {{ end }}`:        `0=http://s3:3900/a 1=http://s3:3900/b `,
		`{{ join "," .Buckets }} {{ toJson .Buckets }} {{ index .Buckets 1 | upper }}`:      `a,b ["a","b"] B`,
		`{{ printf "%s:%s" .AccessKeyID .SecretAccessKey | b64enc }}`:                       `aWQ6aHVudGVyMg==`,
		`{{ secret "s" "k" }}`:              awkward,
		`{{ secret "s" "k" | quote }}`:      `"a'b\"c: #d\n$e\\"`,
		`{{ squote (secret "s" "k") }}`:     "'a''b\"c: #d\n$e\\'",
		`{{ secret "s" "k" | shellQuote }}`: "'a'\\''b\"c: #d\n$e\\'",
		`{{ urlquery "a/b c" }}{{ . }}`:     `a%2Fb+c`,
	} {
		got, err := render(text, values())
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestATemplateThatWouldCostTooMuchIsRefused(t *testing.T) {
	doubling := `{{ $x := .SecretAccessKey }}` + strings.Repeat(`{{ $x = print $x $x }}`, 60)
	many := values()
	many.Buckets = slices.Repeat([]string{"bucket"}, 10_000)
	for text, want := range map[string]string{
		`{{ range 9999999999 }}{{ end }}`:                                   "range may only",
		`{{ $n := 9999999999 }}{{ range $n }}{{ end }}`:                     "range may only",
		`{{ range .Buckets | len }}{{ end }}`:                               "range may only",
		`{{ range .Buckets }}{{ range $.Buckets }}{{ end }}{{ end }}`:       "range may only",
		`{{ if true }}{{ else }}{{ range 9 }}{{ end }}{{ end }}`:            "range may only",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:     "not allowed",
		`{{ template "line" }}`:                                             "not allowed",
		`{{ printf "%999999d" 1 }}`:                                         "no width",
		`{{ printf (print "%[1]s" "%[1]s") "a" }}`:                          "no width",
		`{{ range .Buckets }}{{ if eq . . . . . . . . }}{{ end }}{{ end }}`: "too many buckets",
		`{{ $x := printf "%t" . }}`:                                         "the dot itself",
		`{{ $x := print .Buckets }}{{ eq $x $x $x }}`:                       "too much text",
		`{{ join (printf "%s" .Buckets) .Buckets }}`:                        "too much text",
		`{{ .Buckets }}`:                           "more than 65536 bytes",
		`{{ secret .Region "k" }}`:                 "two quoted names",
		`{{ "k" | secret "s" }}`:                   "two quoted names",
		`{{ print secret }}`:                       "two quoted names",
		doubling:                                   "too much text",
		strings.Repeat("x", keytemplate.MaxText+1): "additionalData",
	} {
		_, err := render(text, many)
		assert.ErrorContains(t, err, want, "%.80s", text)
	}
}

func TestAValueThatIsNotKnownIsAnErrorThatRepeatsNoOther(t *testing.T) {
	only := keytemplate.Values{AccessKeyID: "id", SecretAccessKey: "hunter2"}
	for text, want := range map[string]string{
		`{{ .Host }}`:                          "endpoint is not known",
		`{{ .PublicEndpoint }}`:                "no public address",
		`{{ .Region }}`:                        "region is not known",
		`{{ .Bucket }}`:                        "exactly one bucket",
		`{{ secret "s" "k" }}`:                 "pitcrew.dev/template-source=true",
		`{{ index .Buckets .SecretAccessKey}}`: "cannot be evaluated",
	} {
		_, err := render(text, only)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEveryPresetRenders(t *testing.T) {
	for _, preset := range []string{"aws", "restic", "rclone", "thanos", "velero", "longhorn", "loki"} {
		set, err := keytemplate.Parse(keytemplate.Of(v1beta1.SecretTemplate{Preset: preset}))
		require.NoError(t, err, preset)
		entries, err := set.Render(values())
		require.NoError(t, err, preset)
		text, err := yaml.Marshal(entries)
		require.NoError(t, err)
		assert.Contains(t, string(text), "hunter2", preset)
	}
}

// Thanos cannot be had for the tests, so this reads the file as its documentation describes it.
func TestThePresetForThanosIsYAMLWhateverTheSecretHolds(t *testing.T) {
	set, err := keytemplate.Parse(keytemplate.Of(v1beta1.SecretTemplate{Preset: "thanos"}))
	require.NoError(t, err)
	with := values()
	with.SecretAccessKey = awkward
	entries, err := set.Render(with)
	require.NoError(t, err)
	assert.YAMLEq(t, `{type: S3, config: {bucket: a, endpoint: "s3:3900", region: garage, insecure: true,
		bucket_lookup_type: path, access_key: id, secret_key: "a'b\"c: #d\n$e\\"}}`, entries["objstore.yml"])
}

func FuzzRender(f *testing.F) {
	f.Add(`{{ range .Buckets }}{{ quote . }}{{ else }}{{ (secret "s" "k").X }}{{ end }}`)
	f.Add(`{{ define "line" }}x{{ end }}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := render(text, values())
		assert.LessOrEqual(t, len(got), keytemplate.MaxOutput)
	})
}
