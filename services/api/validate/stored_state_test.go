package validate_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestAClusterKeepsItsStoredState(t *testing.T) {
	checkChanges(t, validate.ClusterChange, []string{storage, settled}, map[string]string{
		`storage: {metadata: {type: EmptyDir}}`:                   "storage.metadata.type",
		`storage: {data: {type: EmptyDir}}`:                       "storage.data.type",
		`storage: {data: {storageClassName: other}}`:              "storage.data.storageClassName",
		`storage: {data: {selector: {matchLabels: {a: b}}}}`:      "storage.data.selector",
		`storage: {data: {paths: [{path: /d, capacity: 1Gi}]}}`:   "storage.data.paths",
		`storage: {env: [{name: GARAGE_CONFIG_FILE, value: /x}]}`: "storage.env[0].name",
		`storage: {envFrom: [{configMapRef: {name: x}}]}`:         "storage.envFrom[0].prefix",
		`storage: {metadataSnapshotsDir: /data/metadata/}`:        "storage.metadataSnapshotsDir",
		`storage: {metadataSnapshotsDir: data}`:                   "storage.metadataSnapshotsDir",
		`storage: {metadataSnapshotsDir: /data/metadata/archive}`: "",
	})
	checkChanges(t, validate.ClusterChange,
		[]string{storage, settled, `spec: {storage: {metadataSnapshotsDir: /data}}`}, map[string]string{`image: x`: ""})
}

func TestANodeKeepsItsStoredState(t *testing.T) {
	const old = `spec: {clusterRef: {name: c}, zone: z, capacity: 1Gi,
		storage: {metadata: {size: 1Gi}, dataPaths: [{existingClaim: a, path: /a}, {existingClaim: b, path: /b}]}}`
	change := func(old, next *v1beta1.GarageNode) field.ErrorList { return validate.NodeChange(old, next, nil) }
	paths := func(first string) string {
		return `storage: {dataPaths: [` + first + `, {existingClaim: b, path: /b}]}`
	}
	checkChanges(t, change, []string{old}, map[string]string{
		`storage: {metadata: {type: EmptyDir}}`:                "storage.metadata.type",
		`storage: {metadata: {existingClaim: other}}`:          "storage.metadata.existingClaim",
		paths(`{existingClaim: other, path: /a}`):              "storage.dataPaths[0].existingClaim",
		paths(`{existingClaim: a, path: /other}`):              "storage.dataPaths[0].path",
		`storage: {dataPaths: [{existingClaim: a, path: /a}]}`: "storage",
		`storage: {dataPaths: null, data: {existingClaim: a}}`: "storage",
		`env: [{name: GARAGE_CONFIG_FILE, value: /x}]`:         "env[0].name",
		`storage: {metadataSnapshotsDir: /data/metadata}`:      "storage.metadataSnapshotsDir",
	})
}

func TestOnlyAKnownGenerationOfDefaultsCanBeChosen(t *testing.T) {
	const refused = "metadata.annotations[pitcrew.dev/defaults]"
	for value, want := range map[string]string{"0": "", "1": "", "2": refused, "true": refused, "": refused} {
		cluster := build[v1beta2.GarageCluster](t, storage, `metadata: {annotations: {pitcrew.dev/defaults: "`+value+`"}}`)
		assertFaults(t, want, validate.Cluster(cluster), value)
	}
}
