package keytemplate

import (
	"maps"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

const (
	id     = "{{ .AccessKeyID }}"
	secret = "{{ .SecretAccessKey }}" //nolint:gosec // It is a template, and no credential.

	rcloneFile = `[garage]
type = s3
provider = Other
access_key_id = {{ .AccessKeyID }}
secret_access_key = {{ .SecretAccessKey }}
endpoint = {{ .Endpoint }}
region = {{ .Region }}
force_path_style = true
`
	thanosFile = `type: S3
config:
  bucket: {{ quote .Bucket }}
  endpoint: {{ quote .Host }}
  region: {{ quote .Region }}
  insecure: {{ eq .Scheme "http" }}
  bucket_lookup_type: path
  access_key: {{ quote .AccessKeyID }}
  secret_key: {{ quote .SecretAccessKey }}
`
	veleroFile = `[default]
aws_access_key_id={{ .AccessKeyID }}
aws_secret_access_key={{ .SecretAccessKey }}
`
)

// presets holds the templates that each value of secretTemplate.preset stands for.
var presets = map[string]map[string]string{
	"aws": {
		"AWS_ACCESS_KEY_ID":     id,
		"AWS_SECRET_ACCESS_KEY": secret,
		"AWS_ENDPOINT_URL":      "{{ .Endpoint }}",
		"AWS_REGION":            "{{ .Region }}",
		"AWS_DEFAULT_REGION":    "{{ .Region }}",
	},
	"restic": {
		"AWS_ACCESS_KEY_ID":     id,
		"AWS_SECRET_ACCESS_KEY": secret,
		"AWS_DEFAULT_REGION":    "{{ .Region }}",
		"RESTIC_REPOSITORY":     "s3:{{ .Endpoint }}/{{ .Bucket }}",
	},
	"rclone": {"rclone.conf": rcloneFile},
	"thanos": {"objstore.yml": thanosFile},
	"velero": {"cloud": veleroFile},
	"longhorn": {
		"AWS_ACCESS_KEY_ID":     id,
		"AWS_SECRET_ACCESS_KEY": secret,
		"AWS_ENDPOINTS":         "{{ .Endpoint }}",
	},
	"loki": {
		"access_key_id":     id,
		"access_key_secret": secret,
		"bucketnames":       `{{ join "," .Buckets }}{{ if not .Buckets }}{{ .Bucket }}{{ end }}`,
		"endpoint":          "{{ .Endpoint }}",
		"region":            "{{ .Region }}",
		"forcepathstyle":    "true",
	},
}

// Of returns the templates of a Secret: its preset's, and its own, which win. So does an entry of additionalData.
func Of(t v1beta1.SecretTemplate) map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, presets[t.Preset])
	for entry := range t.AdditionalData {
		delete(texts, entry)
	}
	maps.Copy(texts, t.Templates)
	return texts
}
