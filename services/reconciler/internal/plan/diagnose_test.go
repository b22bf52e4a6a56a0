package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

func servingPod(uid types.UID) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", UID: uid}, Spec: corev1.PodSpec{NodeName: "host"},
		Status: corev1.PodStatus{
			PodIP: "fd00::1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{
				{Name: topology.Container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			},
		}}
}

func reasonOf(f *fault.Fault) string { return optional.OrZero(f).Reason }

func TestDiagnose(t *testing.T) {
	waits := func(reason string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
				Waiting: &corev1.ContainerStateWaiting{Reason: reason},
			}
		}
	}
	unscheduled := func(claim string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Spec = corev1.PodSpec{
				Volumes: []corev1.Volume{
					{
						VolumeSource: corev1.VolumeSource{
							PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
						},
					},
				},
			}
			pod.Status.Conditions = []corev1.PodCondition{
				{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "no room"},
			}
		}
	}
	claims := map[string]*corev1.PersistentVolumeClaim{
		"pending": {}, "bound": {Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound}},
	}
	for want, arrange := range map[string]func(*corev1.Pod){
		"":                      func(*corev1.Pod) {},
		reason.PodStarting:      waits("ContainerCreating"),
		reason.ImagePullFailed:  waits("ImagePullBackOff"),
		reason.PodMisconfigured: waits("CreateContainerConfigError"),
		reason.ClaimNotFound:    unscheduled("absent"),
		reason.ClaimUnbound:     unscheduled("pending"),
		reason.PodUnschedulable: unscheduled("bound"),
		reason.GarageCrashing: func(pod *corev1.Pod) {
			waits("CrashLoopBackOff")(pod)
			pod.Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{}
		},
	} {
		pod := servingPod("pod")
		arrange(pod)
		require.Equal(t, want, reasonOf(Diagnose("w", pod, claims)))
	}
}
