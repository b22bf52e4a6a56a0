package crdschema_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/internal/admission/crdschema"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// refusals returns what the schema of a kind says about patching base. With create set, base does not exist yet.
func refusals(t *testing.T, kind kube.Type, base, patch string, create bool) string {
	t.Helper()
	catalog, err := crdschema.Load()
	require.NoError(t, err)
	rules := catalog[metav1.TypeMeta{APIVersion: kind.APIVersion(), Kind: kind.Kind}]
	data := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":"group.things"}}`, kind.APIVersion(),
		kind.Kind)
	var states [2]map[string]any
	for i, text := range []string{base, patch} {
		change, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
		require.NoError(t, err)
		data, err = jsonpatch.MergePatch(data, change)
		require.NoError(t, err)
		require.NoError(t, kjson.Unmarshal(data, &states[i]))
		require.Empty(t, rules.Normalize(states[i]))
	}
	if create {
		states[0] = nil
	}
	faults := rules.Values(states[0], states[1])
	if len(faults) == 0 {
		faults = rules.Rules(t.Context(), states[0], states[1])
	}
	return fmt.Sprint(faults)
}

func check(t *testing.T, kind kube.Type, base string, create bool, cases map[string]string) {
	t.Helper()
	for patch, want := range cases {
		assert.Contains(t, refusals(t, kind, base, patch, create), cmp.Or(want, "[]"), patch)
	}
}

func TestIdentityIsFixedWithNoWebhook(t *testing.T) {
	const ref = `spec: {clusterRef: {name: a}}`
	for _, kind := range []kube.Type{catalog.Bucket.Type, catalog.Key.Type, catalog.AdminToken.Type} {
		check(t, kind, ref, false, map[string]string{
			`metadata: {labels: {a: b}}`: "", `spec: {clusterRef: {name: b}}`: "cannot move",
			`spec: {clusterRef: {namespace: b}}`: "cannot move",
		})
	}
	check(t, catalog.Bucket.Type, ref, false, map[string]string{`spec: {bucketId: x}`: ""})
	check(t, catalog.Bucket.Type, ref+`, status: {bucketId: x}`, false, map[string]string{
		`spec: {bucketId: x}`: "", `spec: {bucketId: z}`: "already stands for",
	})
	check(t, catalog.Key.Type, ref, false, map[string]string{`spec: {importKey: {accessKeyId: GK1}}`: "cannot be swapped"})

	id := strings.Repeat("a", 64)
	check(t, catalog.Node.Type, `spec: {clusterRef: {name: a}, zone: z, capacity: 1Gi}, status: {nodeId: `+id+`}`,
		false, map[string]string{
			`spec: {gateway: false, backing: StatefulSet, zone: other}`: "",
			`spec: {nodeId: ` + strings.ToUpper(id) + `}`:               "",
			`spec: {nodeId: ` + strings.Repeat("b", 64) + `}`:           "keeps its identity",
			`spec: {clusterRef: {name: b}}`:                             "cannot move to another cluster",
			`spec: {gateway: true}`:                                     "between storage and gateway",
			`spec: {external: {address: h}}`:                            "between here and elsewhere",
			`spec: {kubernetesNodeName: k}`:                             "say where the data is",
		})
	check(t, catalog.Cluster.Type, `spec: {layoutPolicy: Manual, storage: {}}`, false, map[string]string{
		`spec: {layoutPolicy: null}`: "never returns to Auto", `spec: {storage: null, connectTo: {}}`: "gain or lose",
	})
}

func TestValuesThatWouldNotDecodeAreRefused(t *testing.T) {
	check(t, catalog.Cluster.Type, `spec: {storage: {}}`, true, map[string]string{
		`spec: {network: {rpcTimeout: 1m30.5s}, blocks: {size: 1e6}}`: "",
		`spec: {network: {rpcTimeout: 1d}}`:                           "should match",
		`spec: {blocks: {size: "1e-999999999"}}`:                      "should match",
	})
}

func TestAStorageReportFollowsTheRulesOfAStorageVersion(t *testing.T) {
	const one, two = `{apiServerID: a, encodingVersion: g/v1, decodableVersions: [g/v1]}`,
		`{apiServerID: b, encodingVersion: g/v2, decodableVersions: [g/v2]}`
	check(t, catalog.StorageReport.Type, ``, true, map[string]string{
		`status: {storageVersions: [` + one +
			`], commonEncodingVersion: g/v1}`: "",
		`status: {storageVersions: [` + one + `,` + two +
			`]}`: "",
		`status: {storageVersions: [` + one +
			`]}`: "commonEncodingVersion must be",
		`status: {storageVersions: [` + one + `,` + two +
			`], commonEncodingVersion: g/v1}`: "commonEncodingVersion must be",
		`status: {storageVersions: [` + one + `,` + one +
			`], commonEncodingVersion: g/v1}`: "Duplicate",
		`status: {storageVersions: [{apiServerID: a, encodingVersion: v2, decodableVersions: [v1]}]}`: "decode what it encodes",
		`status: {storageVersions: [{apiServerID: a, encodingVersion: v1, decodableVersions: [v1], ` +
			`servedVersions: [v2]}]}`: "decode what it serves",
		`status: {storageVersions: [{apiServerID: a, encodingVersion: v2.1, decodableVersions: [v2.1]}]}`: "should match",
		`metadata: {name: things}`: "<group>.<resource>",
	})
}

func TestAReservationIsCheckedAndThenFixed(t *testing.T) {
	machines := func(count int, properties string) string {
		return fmt.Sprintf(`specificReservation: [{count: %d, instanceProperties: [{machineType: %s}]}]`, count,
			properties)
	}
	base := `spec: {providerRef: {name: s}, name: r, zone: us-east1-b, ` + machines(1, "m") + `}`
	check(t, catalog.Reservation.Type, base, true, map[string]string{
		`spec: {zone: "https://www.googleapis.com/compute/v1/projects/p/zones/us-east1-b", project: "example.com:p"}`: "",
		`spec: {name: Bad_Name}`:           "choose another name",
		`spec: {zone: "a/.."}`:             "not a zone",
		`spec: {project: "../p"}`:          "not a project ID",
		`spec: {providerRef: {name: ""}}`:  "no Secret",
		`spec: {specificReservation: []}`:  "nothing is reserved",
		`spec: {` + machines(0, "m") + `}`: "1 to 1000",
		`spec: {` + machines(1, "m, localSsds: [{diskSizeGb: 375, interface: SATA}]") + `}`:                "SCSI or NVME",
		`spec: {` + machines(1, "m, guestAccelerators: [{acceleratorType: t, acceleratorCount: 0}]") + `}`: "at least 1",
	})
	check(t, catalog.Reservation.Type, base, false, map[string]string{
		`spec: {zone: us-east1-c, ` + machines(1, "other") + `}`: "",
	})
	check(t, catalog.Reservation.Type, base+`, status: {location: x}`, false, map[string]string{
		`spec: {deletionPolicy: Retain, providerRef: {name: new}, ` + machines(5, "m") + `}`: "",
		`spec: {zone: us-east1-c}`:             "cannot be renamed or moved",
		`spec: {description: new}`:             "only the count",
		`spec: {` + machines(1, "other") + `}`: "only the count",
	})
}
