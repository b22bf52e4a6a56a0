package admission_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/admission"
	"github.com/pitcrew/pitcrew/services/internal/admission/crdschema"
)

// faultyFields judges a write of v1beta1, given as the members of a YAML object. An empty old one means a create.
func faultyFields(t *testing.T, kind, old, next string) (fields []string) {
	t.Helper()
	schemas, err := crdschema.Load()
	require.NoError(t, err)
	schema := schemas[metav1.TypeMeta{APIVersion: convert.V1beta1, Kind: kind}]
	object := func(members string) (object map[string]any) {
		if members != "" {
			data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {name: photos}, %s}",
				convert.V1beta1, kind, members))
			require.NoError(t, err)
			require.NoError(t, kjson.Unmarshal(data, &object))
			require.Empty(t, schema.Normalize(object))
		}
		return object
	}
	verdict, err := admission.Whole(t.Context(), schema, object(old), object(next), admission.NoClusters)
	require.NoError(t, err)
	for _, fault := range verdict.Faults {
		fields = append(fields, fault.Field)
	}
	return fields
}

func TestARefusalListsAHundredFaultsAtMost(t *testing.T) {
	// The schema's fault, and the webhook's.
	for _, item := range []string{"{},", "{keyRef: {name: NO_GOOD}, read: true},"} {
		assert.Len(t, faultyFields(t, core.KindBucket, "",
			"spec: {clusterRef: {name: a}, keyPermissions: ["+strings.Repeat(item, 500)+"]}"), 100, item)
	}
}

func TestEachFaultIsListedOnceAndHidesNoOther(t *testing.T) {
	const (
		in    = "spec: {clusterRef: {name: a}, "
		alias = "globalAlias: NO_GOOD}"
	)
	for name, tc := range map[string]struct {
		kind, old, next string
		want            []string
	}{
		"a good object has none": {next: in + "}"},
		"a value and a webhook's rule": {
			next: in + "deletionPolicy: Keep, " + alias, want: []string{"spec.deletionPolicy", "spec.globalAlias"},
		},
		"a value that would stall the decoder": {
			next: in + `quotas: {maxSize: "1e-999999999"}, ` + alias,
			want: []string{"spec.quotas.maxSize", "spec.globalAlias"},
		},
		"a mistyped item of a list": {
			next: in + "keyPermissions: [7], " + alias, want: []string{"spec.keyPermissions[0]", "spec.globalAlias"},
		},
		"a missing field, but not its members": {
			next: "spec: {" + alias, want: []string{"spec.clusterRef", "spec.globalAlias"},
		},
		"CEL beside a webhook's rule": {
			old: in + "}", next: "spec: {clusterRef: {name: b}, " + alias,
			want: []string{"spec.clusterRef", "spec.globalAlias"},
		},
		"CEL that meets a missing value": {
			old: in + "}", next: "spec: {clusterRef: {}}", want: []string{"spec.clusterRef.name"},
		},
		"old faults are forgiven": {
			old:  in + "deletionPolicy: Keep, " + alias,
			next: in + "quotas: {maxObjects: 1}, deletionPolicy: Keep, " + alias,
		},
		"a status that will be dropped": {next: in + "}, status: {phase: Nonsense}"},
		"a status cannot vouch for a change": {
			kind: core.KindKey, old: in + "}, status: {accessKeyId: GK1}",
			next: in + "keyId: GK2}, status: {accessKeyId: GK2}", want: []string{"spec.keyId"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ElementsMatch(t, tc.want, faultyFields(t, cmp.Or(tc.kind, core.KindBucket), tc.old, tc.next))
		})
	}
}
