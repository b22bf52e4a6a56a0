package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

const (
	node     = `spec: {clusterRef: {name: garage}, zone: a, capacity: 1Gi, storage: {metadata: {size: 1Gi}, data: {size: 1Gi}}}`
	nodeID   = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	joined   = `status: {nodeId: ` + nodeID + `, inLayout: true, conditions: [{type: Ready, status: "True"}]}`
	deleting = `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}`
)

func TestNode(t *testing.T) {
	checkSpecs(t, validate.Node, node, map[string]string{
		`clusterRef: {namespace: other}`: "clusterRef.namespace",
		`capacity: null`:                 "capacity",
		`capacity: 100m`:                 "capacity",
		`storage: null`:                  "storage",
		`gateway: true`:                  "storage",
		`gateway: true, capacity: null, storage: {data: null}`:                                           "",
		`storage: {data: null}`:                                                                          "storage",
		`storage: {dataPaths: [{size: 1Gi}]}`:                                                            "storage",
		`storage: {data: {size: null}}`:                                                                  "storage.data",
		`storage: {data: {size: null, type: EmptyDir}}`:                                                  "",
		`storage: {data: {existingClaim: c, storageClassName: s}}`:                                       "storage.data.storageClassName",
		`storage: {data: {existingClaim: c}, metadata: {existingClaim: c}}`:                              "storage.data.existingClaim",
		`storage: {data: {readOnly: true}}`:                                                              "storage.data.readOnly",
		`storage: {data: null, dataPaths: [{size: 1Gi, readOnly: true}, {size: 1Gi, path: /secrets/x}]}`: "storage.dataPaths[1].path",
		`external: {address: h, remoteClusterRef: {name: x}}, zoneFrom: {nodeLabel: l}`:                  "nodeId storage zoneFrom external.remoteClusterRef",
		`backing: NodeLocalPool, nodeLocalPoolName: p, kubernetesNodeName: k`:                            "backing",
		`nodeLocalPoolName: p`:                                                                           "backing",
		`tags: ["cluster:garage/home", "tier:storage", mine]`:                                            "",
		`tags: ["cluster:other/home", "tier:gateway", "rpc-address:h:1"]`:                                "tags[0] tags[1] tags[2]",
		`env: [{name: GARAGE_RPC_SECRET}], podLabels: {~/node: x}`:                                       "podLabels[~/node] env[0].name",
	})
	const member = `metadata: {ownerReferences: [{kind: GarageCluster, name: garage, controller: true}]},
		spec: {backing: NodeLocalPool, nodeLocalPoolName: p, kubernetesNodeName: k, storage: null, tags: ["node-local-pool:p"]}`
	assert.Empty(t, validate.Node(build[v1beta1.GarageNode](t, node, member)))
	assertFaults(t, "metadata.name",
		validate.Node(build[v1beta1.GarageNode](t, node, "metadata: {name: "+strings.Repeat("a", 62)+"}")), "a long name")

	checkWarnings(t, validate.NodeWarnings, node, map[string]string{
		`gateway: true`:                                   "capacity",
		`storage: {data: {type: EmptyDir}}`:               "storage.data.type",
		`external: {address: h}, storage: null, image: x`: "image",
	})
}

func TestNodeChange(t *testing.T) {
	under := func(status string) func(old, next *v1beta1.GarageNode) field.ErrorList {
		return func(old, next *v1beta1.GarageNode) field.ErrorList {
			return validate.NodeChange(old, next, build[v1beta2.GarageCluster](t, "status: {"+status+"}"))
		}
	}
	checkChanges(t, under(""), []string{node, joined}, map[string]string{
		`storage: {data: {size: 2Gi, type: PersistentVolumeClaim}}, capacity: 2Gi`: "",
		`storage: {data: {size: 1Mi}}`:                                             "storage.data.size",
		`storage: {metadata: {existingClaim: c}}`:                                  "storage.metadata.existingClaim",
		`storage: {data: null, dataPaths: [{size: 1Gi}]}`:                          "storage",
	})
	checkChanges(t, under(""), []string{node, `status: {cyclePhase: Syncing}`}, map[string]string{
		`image: x`: "image", `maintenance: {suspended: true}`: "",
	})
	checkChanges(t, under(`storageDrain: {layoutVersion: 2, actor: {uid: "1"}}`), []string{node},
		map[string]string{`image: x`: "image", `priorityClassName: x`: ""})
	checkChanges(t, under(`storageDrain: {layoutVersion: 2, actor: {uid: "1"}}, storageRollout: {garageNodeUid: "1"}`),
		[]string{node}, map[string]string{`image: x`: ""})
	checkChanges(t, under(`storageRollout: {garageNodeUid: "1"}`), []string{node},
		map[string]string{`image: x`: "", `zone: b`: "zone"})
}

func TestNodeAnnotations(t *testing.T) {
	const cycle, lost = `metadata: {annotations: {~/cycle: "true"}}`,
		`metadata: {annotations: {~/acknowledge-lost-source: %s}}`
	annotate := func(annotation string, old ...string) field.ErrorList {
		return validate.NodeChange(build[v1beta1.GarageNode](t, old...),
			build[v1beta1.GarageNode](t, append(old, annotation)...), nil)
	}
	assert.Empty(t, annotate(cycle, node, joined))
	assert.Empty(t, annotate(cycle, node,
		`status: {conditions: [{type: Ready, status: "False"}, {type: Joined, status: "True"}]}`))
	assertFaults(t, "[~/cycle]", annotate(cycle, node), "not ready")
	assertFaults(t, "[~/cycle]", annotate(cycle, node, joined, `spec: {storage: {data: {existingClaim: c}}}`),
		"an existing claim")
	assertFaults(t, "[~/cycle]", validate.NodeChange(nil, build[v1beta1.GarageNode](t, node, cycle), nil), "at creation")
	assert.Empty(t, annotate(fmt.Sprintf(lost, strings.ToUpper(nodeID)), node, joined))
	assertFaults(t, "[~/acknowledge-lost-source]", annotate(fmt.Sprintf(lost, strings.Repeat("b", 64)), node, joined),
		"another node's ID")
}

func TestNodeDeletion(t *testing.T) {
	const prepared = `status: {conditions: [{type: DrainPrepared, status: "True"}]}`
	cluster, holding := build[v1beta2.GarageCluster](t), build[v1beta1.GarageNode](t, node, joined)
	assertFaults(t, "[~/drain]", validate.NodeDeletion(holding, cluster, false), "not drained")
	assertFaults(t, "propagationPolicy",
		validate.NodeDeletion(build[v1beta1.GarageNode](t, node, joined, prepared), cluster, true), "in the foreground")
	assert.Empty(t, validate.NodeDeletion(build[v1beta1.GarageNode](t, node, joined, prepared), cluster, false))
	assert.Empty(t, validate.NodeDeletion(build[v1beta1.GarageNode](t, node), cluster, false))
	assert.Empty(t, validate.NodeDeletion(build[v1beta1.GarageNode](t, node, joined, `spec: {gateway: true}`),
		cluster, false))
	assert.Empty(t, validate.NodeDeletion(holding, build[v1beta2.GarageCluster](t, deleting), false))
	assert.Empty(t, validate.NodeDeletion(holding, nil, false))
}
