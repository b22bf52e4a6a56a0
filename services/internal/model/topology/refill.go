package topology

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// ConditionRefilled is on a storage node that has replaced a lost disk. It is False from before the new identity gets
// its role until the node is shown to hold its blocks. The adapter writes it.
const ConditionRefilled = "Refilled"

// Refilling returns why a node's new disk does not count as a copy yet, or nil.
func Refilling(node *v1beta1.GarageNode) *fault.Fault {
	if !meta.IsStatusConditionFalse(node.Status.Conditions, ConditionRefilled) || node.Status.Drained != nil {
		return nil
	}
	return fault.Waiting(reason.Refilling, meta.FindStatusCondition(node.Status.Conditions, ConditionRefilled).Message, "")
}

// RemovalBlocker returns why the target, which has the given id in Garage, must keep its role while one of the nodes
// is refilling, or nil. A target that is itself refilling does not count as a copy, so it may always go.
func RemovalBlocker(nodes []*v1beta1.GarageNode, target *v1beta1.GarageNode, id string) *fault.Fault {
	accepted := strings.EqualFold(strings.TrimSpace(target.Annotations[core.AnnotationAcceptDataLoss]), id)
	if accepted || target.Spec.Gateway || Refilling(target) != nil {
		return nil
	}
	for _, node := range nodes {
		if refilling := Refilling(node); refilling != nil {
			return fault.Waiting(reason.Refilling,
				fmt.Sprintf("the volumes of %s may hold the last copy of some data, because %s", target.Name,
					refilling.Cause),
				fmt.Sprintf("keep those volumes until %s is Refilled, or give that data up by annotating GarageNode "+
					"%s with %s=%s",
					node.Name, target.Name, core.AnnotationAcceptDataLoss, id))
		}
	}
	return nil
}
