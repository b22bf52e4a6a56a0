package plan

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// Diagnose says why a Pod is not running Garage, or returns nil. workload names the object that makes the Pod, and
// claims holds the claims that exist, by name. It quotes few of the kubelet's messages, as they change with each retry.
func Diagnose(workload string, pod *corev1.Pod, claims map[string]*corev1.PersistentVolumeClaim) *fault.Fault {
	if pod == nil {
		return fault.Waiting(reason.PodStarting, fmt.Sprintf("%s has no Pod yet", workload),
			"if this lasts, see its Events")
	}
	if pod.DeletionTimestamp != nil {
		return fault.Waiting(reason.PodStarting, fmt.Sprintf("Pod %s is stopping", pod.Name), "")
	}
	if pod.Spec.NodeName == "" {
		return unscheduled(pod, claims)
	}

	container := topology.GarageStatus(pod)
	waiting := optional.OrZero(container.State.Waiting)
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError":
		return fault.Waiting(reason.ImagePullFailed, fmt.Sprintf("Pod %s cannot get the image %q", pod.Name,
			container.Image), "correct the image or its pull secret")
	case "CreateContainerConfigError", "CreateContainerError":
		return fault.Waiting(reason.PodMisconfigured,
			fmt.Sprintf("Pod %s cannot start: %s", pod.Name, waiting.Message), "")
	}
	crashed := container.State.Terminated != nil || container.LastTerminationState.Terminated != nil
	switch {
	case crashed && !topology.Serving(pod):
		return fault.Waiting(reason.GarageCrashing, fmt.Sprintf("Garage exited in Pod %s", pod.Name),
			fmt.Sprintf("see `kubectl logs --previous -n %s %s`", pod.Namespace, pod.Name))
	case topology.Running(pod):
		return nil
	case pod.Labels[core.LabelNodeLocalPool] != "":
		return fault.Waiting(reason.PodStarting, fmt.Sprintf("Pod %s is starting", pod.Name),
			fmt.Sprintf("if this lasts, check that each hostPath on Node %s holds the file .garage-volume-id",
				pod.Spec.NodeName))
	}
	return fault.Waiting(reason.PodStarting, fmt.Sprintf("Pod %s is starting", pod.Name), "")
}

func unscheduled(pod *corev1.Pod, claims map[string]*corev1.PersistentVolumeClaim) *fault.Fault {
	var refusal string
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			refusal = condition.Message
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil || refusal == "" {
			continue
		}
		name := volume.PersistentVolumeClaim.ClaimName
		if claim := claims[name]; claim == nil {
			return fault.Waiting(reason.ClaimNotFound,
				fmt.Sprintf("Pod %s needs PersistentVolumeClaim %s, which does not exist", pod.Name, name), "create it")
		} else if claim.Status.Phase != corev1.ClaimBound {
			return fault.Waiting(reason.ClaimUnbound,
				fmt.Sprintf("PersistentVolumeClaim %s is not bound, and Pod %s is not scheduled (%s)", name,
					pod.Name, refusal),
				"check the claim's storage class and selector")
		}
	}
	// The claims are all bound by now, so a message about unbound claims is out of date.
	if refusal != "" && !strings.Contains(refusal, "unbound immediate") {
		return fault.Waiting(reason.PodUnschedulable, fmt.Sprintf("Pod %s cannot be scheduled: %s", pod.Name, refusal), "")
	}
	return fault.Waiting(reason.PodStarting, fmt.Sprintf("Pod %s is starting", pod.Name), "")
}
