package validate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestSiteRoles(t *testing.T) {
	const (
		follower, writer = `layoutManagement: {siteRole: Follower}`, `layoutManagement: {siteRole: Writer}`
		federated        = `spec: {` + remote + `}`
		draining         = `status: {storageDrain: {layoutVersion: 2}}`
	)
	checkSpecs(t, validate.Cluster, storage, map[string]string{
		writer: "", follower: "layoutManagement.siteRole", follower + ", " + remote: "",
	})
	checkChanges(t, validate.ClusterChange, []string{storage, federated}, map[string]string{follower: ""})
	checkChanges(t, validate.ClusterChange, []string{storage, federated, `status: {storageRollout: {}}`},
		map[string]string{follower: "layoutManagement.siteRole"})
	checkChanges(t, validate.ClusterChange, []string{storage, federated, `spec: {` + follower + `}`, draining},
		map[string]string{writer: "", `layoutManagement: null`: ""})

	old := build[v1beta2.GarageCluster](t, storage, `spec: {`+follower+`}`)
	for patch, warnings := range map[string]int{writer: 1, follower: 0, follower + `, replication: {factor: 2}`: 1} {
		assert.Len(t, validate.ClusterChangeWarnings(old, build[v1beta2.GarageCluster](t, storage, `spec: {`+patch+`}`)), warnings, patch)
	}
}

func TestRequestsToServiceAPoolsMember(t *testing.T) {
	const stop, replace = `~/node-local-out-of-service`, `~/node-local-replace-identity`
	for annotations, want := range map[string]string{
		stop + `: p/host`:                                    "",
		stop + `: host`:                                      "[" + stop + "]",
		stop + `: other/host`:                                "[" + stop + "]",
		replace + `: p/host/` + nodeID:                       "",
		replace + `: p/host/abc`:                             "[" + replace + "]",
		stop + `-acknowledge-unverified: x`:                  "[" + stop + "-acknowledge-unverified]",
		stop + `: p/host, ` + replace + `: p/host/` + nodeID: "[" + replace + "]",
	} {
		cluster := build[v1beta2.GarageCluster](t, storage, `spec: {`+pool(t, "")+`}`, `metadata: {annotations: {`+annotations+`}}`)
		assertFaults(t, want, validate.Cluster(cluster), annotations)
	}
}
