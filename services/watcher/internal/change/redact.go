package change

import (
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// copies are annotations that hold a copy of the spec, secrets included.
var copies = []string{
	"kubectl.kubernetes.io/last-applied-configuration",
	"kapp.k14s.io/original",
	"objectset.rio.cattle.io/applied",
	"banzaicloud.com/last-applied",
	core.Group + "/v1beta2-gateway-tier",
	core.Group + "/v1beta2-node-local-pools",
	convert.AnnotationStrayFields,
}

// dropCopies runs before the diff: a copy changes only along with the spec, so it is no news.
func dropCopies(fields map[string]any) {
	metadata, _ := fields["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	for _, name := range copies {
		delete(annotations, name)
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}

// redacted returns a copy of an object without the values that may be secret.
func redacted(fields map[string]any) map[string]any {
	fields = runtime.DeepCopyJSON(fields)
	unstructured.RemoveNestedField(fields, "spec", "importKey", "secretAccessKey")
	unstructured.RemoveNestedField(fields, "spec", "secretTemplate", "additionalData")
	redactAnywhere("spec", fields["spec"])
	return fields
}

// redactAnywhere goes by a field's name and not its path, so that it covers a Pod setting wherever a type embeds it.
func redactAnywhere(name string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			redactAnywhere(name, item)
		}
	case map[string]any:
		if name == "env" || name == "httpHeaders" {
			delete(value, "value")
		}
		for key, inner := range value {
			if text, ok := inner.(string); ok && urlFields[key] {
				value[key] = withoutCredentials(text)
			}
			redactAnywhere(key, inner)
		}
	}
}

var urlFields = map[string]bool{"adminApiEndpoint": true, "s3Endpoint": true, "httpAddr": true, "traceSink": true}

func withoutCredentials(address string) string {
	u, err := url.Parse(address)
	switch {
	case !strings.ContainsAny(address, "@?#"):
		return address
	case err != nil || u.Host == "":
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
