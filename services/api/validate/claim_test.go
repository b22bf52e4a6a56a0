package validate_test

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/validate"
)

const (
	fromBackup = `dataSourceRef: {apiGroup: backup.example.test, kind: Restore, name: r}`
	restored   = `storage: {metadata: {` + fromBackup + `}, data: {` + fromBackup + `}}`
)

func TestADataSourceIsAPopulatorOfThisNamespace(t *testing.T) {
	checkSpecs(t, validate.Cluster, storage, map[string]string{
		restored: "",
		`storage: {data: {dataSourceRef: {kind: PersistentVolumeClaim, name: r}}}`:        "storage.data.dataSourceRef.apiGroup",
		`storage: {data: {dataSourceRef: {apiGroup: g, kind: K, name: r, namespace: x}}}`: "storage.data.dataSourceRef.namespace",
		`storage: {data: {` + fromBackup + `, selector: {matchLabels: {a: b}}}}`:          "storage.data.dataSourceRef",
		`storage: {data: {` + fromBackup + `, type: EmptyDir}}`:                           "storage.data.dataSourceRef",
		`storage: {data: {` + fromBackup + `, paths: [{path: /a}]}}`:                      "storage.data.dataSourceRef",
		`storage: {data: {paths: [{path: /a, volume: {` + fromBackup + `}}]}}`:            "",
		`storage: {data: {volumeAttributesClassName: fast, type: EmptyDir}}`:              "storage.data.volumeAttributesClassName",
	})
	checkSpecs(t, validate.Node, node, map[string]string{
		`storage: {data: {existingClaim: c, ` + fromBackup + `}}`:              "storage.data.dataSourceRef",
		`storage: {data: {existingClaim: c, volumeAttributesClassName: fast}}`: "storage.data.volumeAttributesClassName",
	})
	checkWarnings(t, validate.ClusterWarnings, storage, map[string]string{
		restored: "",
		`storage: {metadata: {` + fromBackup + `}}`:                                              "storage",
		`storage: {data: {paths: [{path: /a}]}}`:                                                 "storage.data.paths[0]",
		`storage: {data: {volumeAttributesClassName: fast, paths: [{path: /a, capacity: 1Gi}]}}`: "storage.data.volumeAttributesClassName",
	})
}

func TestAClassMayChangeAndADataSourceMayNot(t *testing.T) {
	const (
		slow, fast = `storage: {data: {volumeAttributesClassName: slow}}`, `storage: {data: {volumeAttributesClassName: fast}}`
		none       = `storage: {data: {volumeAttributesClassName: null}}`
		onePath    = `storage: {data: {paths: [{path: /a, capacity: 1Gi}]}}`
	)
	checkChanges(t, validate.ClusterChange, []string{storage}, map[string]string{
		fast: "", restored: "storage.metadata.dataSourceRef storage.data.dataSourceRef",
	})
	checkChanges(t, validate.ClusterChange, []string{storage, `spec: {` + slow + `}`}, map[string]string{
		fast: "", none: "storage.data.volumeAttributesClassName",
	})
	checkChanges(t, validate.ClusterChange, []string{storage, `spec: {` + onePath + `}`}, map[string]string{
		`storage: {data: {paths: [{path: /a, capacity: 1Gi, volume: {volumeAttributesClassName: fast}}]}}`: "",
	})
	checkChanges(t, validate.ClusterChange, []string{edge}, map[string]string{
		`gateway: {metadata: {volumeAttributesClassName: fast}}`: "",
	})
}
