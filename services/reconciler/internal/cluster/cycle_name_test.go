package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestASuccessorsNameSuitsItsStatefulSet(t *testing.T) {
	var node v1beta1.GarageNode
	node.Name = strings.Repeat("a", 46)
	assert.Equal(t, node.Name+"-cycle", successorName(&node))

	node.Name += "a"
	assert.Len(t, successorName(&node), validate.LongestStatefulSetName)

	node.Status.CyclePhase, node.Status.CycleSiblingName = v1beta1.CycleSyncing, node.Name+"-cycle"
	assert.Equal(t, node.Name+"-cycle", successorName(&node), "a cycle that is under way keeps its successor")
}
