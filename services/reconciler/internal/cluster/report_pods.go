package cluster

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// describeExtras says whether the containers and volumes that the user adds are valid, if there are any.
func (f *facts) describeExtras(s *v1beta2.GarageClusterStatus) {
	const kind = core.ConditionPodExtrasValid
	switch faults := validate.PodExtras(f.cluster, f.nodes); {
	case len(faults) > 0:
		status.Set(&s.Conditions, f.cluster.Generation, kind, false, faults[0].Origin, faults.ToAggregate().Error())
	case f.hasExtras():
		status.Set(&s.Conditions, f.cluster.Generation, kind, true, reason.Valid, "the extra containers and volumes are valid")
	default:
		meta.RemoveStatusCondition(&s.Conditions, kind)
	}
}

func (s snapshot) hasExtras() bool {
	spec := s.cluster.Spec
	inPool := func(pool v1beta2.NodeLocalPool) bool { return !optional.OrZero(pool.PodTemplate).IsEmpty() }
	onNode := func(node *v1beta1.GarageNode) bool { return !node.Spec.IsEmpty() }
	return !optional.OrZero(spec.Storage).IsEmpty() || !optional.OrZero(spec.Gateway).IsEmpty() ||
		slices.ContainsFunc(s.cluster.Pools(), inPool) || slices.ContainsFunc(s.nodes, onNode)
}

// pendingToken names a Pod that still accepts a token which has been changed since, or returns nil.
func (f *facts) pendingToken() *fault.Fault {
	const remedy = "the old one works there until the Pod is replaced; see the condition StorageRolloutReady"
	for _, pod := range f.pods {
		switch contact := nodemodel.ContactOf(pod); {
		case !topology.Running(pod):
		case f.differs(contact.AdminToken, topology.VolumeAdminToken):
			return fault.Waiting(reason.WaitingForOperatorAdminToken, "Pod "+pod.Name+" lacks the new admin token", remedy)
		case f.differs(contact.MetricsToken, topology.VolumeMetricsToken):
			return fault.Waiting(reason.WaitingForOperatorMetricsToken, "Pod "+pod.Name+" lacks the new metrics token", remedy)
		}
	}
	return nil
}

// differs reports whether a token that a Pod mounts is known to be another than the wanted one.
func (f *facts) differs(mounted *corev1.SecretKeySelector, key string) bool {
	if mounted == nil {
		return false
	}
	have, _ := f.secretValue(mounted.Name, mounted.Key) // One that cannot be read is not known to differ.
	return have != nil && !bytes.Equal(have, f.rendering.Credentials.Values[key])
}
