package manifest

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/admission/crdschema"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// unknownType words the fault of an object whose kind and version have no schema.
func (o Object) unknownType(schemas crdschema.Schemas) *field.Error {
	at, storage := field.NewPath("apiVersion"), storageVersion(schemas, o.GetKind())
	switch {
	case schemas[o.typeMeta()] != nil:
		return field.Invalid(at, o.GetAPIVersion(),
			"this version is no longer served; `pitcrew convert` rewrites it as "+storage)
	case storage != "":
		return field.Invalid(at, o.GetAPIVersion(), "the kind has no such version; use "+storage)
	}
	return o.unknownKind()
}

func ownKinds() (names []string) {
	for _, t := range catalog.Own {
		names = append(names, t.Kind)
	}
	slices.Sort(names)
	return names
}

func (o Object) unknownKind() *field.Error {
	remedy := "use one of " + strings.Join(ownKinds(), ", ")
	if near := nearest(o.GetKind(), ownKinds()); near != "" {
		remedy = "write " + near
	}
	return field.Invalid(field.NewPath("kind"), o.GetKind(), "there is no such kind; "+remedy)
}

// mistypedKind returns the fault of an object in Garage's group whose kind is not in it.
func (o Object) mistypedKind() field.ErrorList {
	if !strings.HasPrefix(o.GetAPIVersion(), core.Group+"/") || slices.Contains(ownKinds(), o.GetKind()) {
		return nil
	}
	return field.ErrorList{o.unknownKind()}
}

// pasteErrors lists what an editor or a web page slips into YAML. The parser's messages give no hint of these.
var pasteErrors = []struct {
	*regexp.Regexp
	remedy string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)(^ *|:)\x{a0}`), "replace the no-break spaces with ordinary ones"},
	{regexp.MustCompile(`\r[^\n]`), "end lines with LF or CRLF, not CR"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fences"},
}

// syntaxRemedy returns the end of the message about text that does not parse, or nothing.
func syntaxRemedy(text []byte) string {
	for _, slip := range pasteErrors {
		if slip.Match(text) {
			return "; " + slip.remedy
		}
	}
	return ""
}

// formerNames maps the end of the path of a field that older manifests use to what to do now.
var formerNames = map[string]string{
	"admin.enabled":                      "remove it, as the Admin API is always on",
	"bucketNamespace":                    "write bucketRef.namespace",
	"expiration":                         "write expiresAt",
	"network.rpcPingTimeoutMs":           "write rpcPingTimeout, with a unit",
	"network.rpcTimeoutMs":               "write rpcTimeout, with a unit",
	"replication.zoneRedundancy":         "write zoneRedundancyMode and zoneRedundancyMinZones",
	"security.allowWorldReadableSecrets": "write allowInsecureSecretPermissions",
}

var position = regexp.MustCompile(`\[\d+\]`)

// unknownFieldRemedy returns the remedy for an unknown field.
func (o Object) unknownFieldRemedy(rules *crdschema.Schema, path string) string {
	if moved := o.movedTo(path); moved != "" {
		return moved
	}
	for former, remedy := range formerNames {
		if strings.HasSuffix(path, "."+former) {
			return remedy
		}
	}
	names := strings.Split(position.ReplaceAllString(path, ""), ".")
	if near := nearest(names[len(names)-1], rules.Fields(names[:len(names)-1]...)); near != "" {
		return "write " + near
	}
	return "check its indentation, or remove it"
}

// movedTo recognises a cluster's field that is written where the other version has it.
func (o Object) movedTo(path string) string {
	if o.GetKind() != core.KindCluster {
		return ""
	}
	gateway, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "gateway")
	_, connects, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "connectTo")
	for _, move := range convert.Moves(connects && gateway != nil) {
		from, to := strings.Join(move.V1beta1, "."), strings.Join(move.V1beta2, ".")
		switch path {
		case from:
			return "v1beta2 has it at " + to
		case to:
			return "v1beta1 has it at " + from
		}
	}
	if path == "spec.storage.nodeLocalPools" {
		return "pools need " + convert.V1beta2
	}
	return ""
}

// nearest returns the candidate of which name is most likely a misspelling, or "".
func nearest(name string, candidates []string) string {
	best, least := "", min(3, len(name)/2)
	for _, candidate := range candidates {
		if d := distance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions and substitutions between two names.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
