package validate_test

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestAClusterKeepsTheEngineThatHoldsItsData(t *testing.T) {
	const (
		lmdb, sqlite, fjall = `database: {engine: lmdb}`, `database: {engine: sqlite}`, `database: {engine: fjall}`
		unstated, refused   = `database: null`, "database.engine"
		onSQLite            = `spec: {` + sqlite + `}`
	)
	check := func(cases map[string]string, old ...string) {
		t.Helper()
		checkChanges(t, validate.ClusterChange, old, cases)
	}
	check(map[string]string{sqlite: ""}, storage)
	check(map[string]string{lmdb: "", sqlite: refused}, storage, settled)
	check(map[string]string{lmdb: "", sqlite: refused}, edge, settled)
	check(map[string]string{lmdb: refused, unstated: refused, `database: {engine: null}`: refused}, storage,
		settled, onSQLite)

	// A change that got past admission can be taken back, and does not block other changes.
	check(map[string]string{lmdb: "", unstated: "", `image: x`: "", fjall: refused},
		storage, settled, onSQLite, `status: {databaseEngine: lmdb}`)

	old := build[v1beta2.GarageCluster](t, storage, settled)
	for stated, want := range map[string]string{"sqlite": "", "fjall": refused} {
		next := build[v1beta2.GarageCluster](t, storage, onSQLite,
			`metadata: {annotations: {pitcrew.dev/data-engine: `+stated+`}}`)
		assertFaults(t, want, validate.ClusterChange(old, next), "the data is said to be in "+stated)
	}
}
