package validate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

const (
	sidecar = `extraContainers: [{name: side, image: i, volumeMounts: [{name: state, mountPath: /s}]}]`
	state   = `extraVolumes: [{name: state, emptyDir: {}}]`
)

func TestEachFaultInAnExtraContainerOrVolumeHasItsReason(t *testing.T) {
	container := func(fields string) string { return `extraContainers: [{name: side, image: i, ` + fields + `}]` }
	claim := func(name string) string {
		return `extraVolumes: [{name: v, persistentVolumeClaim: {claimName: ` + name + `}}]`
	}
	for lists, want := range map[string]string{
		sidecar + `, ` + state: "",
		`initContainers: [{name: side, image: i, restartPolicy: Always}]`: "",
		container(`ports: [{containerPort: 3900, protocol: UDP}]`):        "",
		container(`ports: [{containerPort: 3904}]`):                       "",
		claim(`data-subject2-storage-0-0`):                                "",

		`extraContainers: [{name: garage, image: i}]`:           "ReservedName",
		`initContainers: [{name: garage-operator-x, image: i}]`: "ReservedName",
		`extraVolumes: [{name: data-12, emptyDir: {}}]`:         "ReservedName",
		`extraVolumes: [{name: metadata-marker, emptyDir: {}}]`: "ReservedName",

		`extraContainers: [{name: Side, image: i}]`:                  "InvalidContainer",
		`extraContainers: [{name: side}]`:                            "InvalidContainer",
		container(``) + `, initContainers: [{name: side, image: i}]`: "InvalidContainer",
		container(`restartPolicy: Always`):                           "InvalidContainer",
		container(`ports: [{containerPort: 80, hostPort: 80}]`):      "InvalidContainer",
		container(`ports: [{containerPort: 3903}]`):                  "InvalidContainer",
		container(`volumeDevices: [{name: d, devicePath: /d}]`):      "InvalidContainer",
		container(`args: [` + strings.Repeat("x", 64<<10) + `]`):     "InvalidContainer",
		`extraVolumes: [{name: v}]`:                                  "InvalidContainer",
		`extraVolumes: [{name: v, emptyDir: {}, secret: {}}]`:        "InvalidContainer",

		sidecar: "UnknownVolume",
		container(`volumeMounts: [{name: metadata, mountPath: /m}]`): "OperatorVolumeMount",
		claim(`metadata-subject-storage-0-0`):                        "ManagedClaimReuse",
		claim(`data-0-subject-storage-0-0`):                          "ManagedClaimReuse",
		container(`comand: [hunter2]`):                               "DecodeError",
		container(`Command: [hunter2]`):                              "DecodeError",
		container(`command: hunter2`):                                "DecodeError",
	} {
		cluster := build[v1beta2.GarageCluster](t, storage, `spec: {storage: {`+lists+`}}`)
		faults := validate.PodExtras(cluster, nil)
		assert.Equal(t, faults, validate.Cluster(cluster))
		if want == "" {
			assert.Empty(t, faults, lists)
		} else if assert.Len(t, faults, 1, "%.100s", lists) {
			assert.Equal(t, want, faults[0].Origin, "%.100s", lists)
			assert.NotContains(t, faults[0].Error(), "hunter2")
		}
	}
}

func TestANodesListsAreJudgedWithThoseItInherits(t *testing.T) {
	cluster := build[v1beta2.GarageCluster](t, storage, `spec: {storage: {`+sidecar+`, `+state+`}}`)
	for lists, want := range map[string]string{
		sidecar:                                    "",
		`extraVolumes: [], extraContainers: []`:    "",
		`extraVolumes: []`:                         "extraContainers[0].volumeMounts[0].name",
		`initContainers: [{name: side, image: i}]`: "extraContainers[0].name",
	} {
		next := build[v1beta1.GarageNode](t, node, `spec: {`+lists+`}`)
		assertFaults(t, want, validate.NodeChange(nil, next, cluster), lists)
		assert.Equal(t, want == "", len(validate.PodExtras(cluster, []*v1beta1.GarageNode{next})) == 0, lists)
	}

	external := build[v1beta1.GarageNode](t, node, `spec: {storage: null, external: {address: a}, nodeId: `+nodeID+`, `+state+`}`)
	faults := validate.Node(external)
	require.Len(t, faults, 1)
	assert.Equal(t, "spec.extraVolumes", faults[0].Field)
}
