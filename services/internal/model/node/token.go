package node

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// Contact says how to call the Garage in one Pod.
//
// Garage reads its tokens and ports once, at its start. So they are taken from the Pod and never from the spec, which
// is ahead of the Pods during a rollout, and stays ahead for as long as the rollout is held up.
type Contact struct {
	Pod, Address string
	// A port is zero, and a token nil, if the Pod does not name it.
	AdminPort, S3Port        int32
	AdminToken, MetricsToken *corev1.SecretKeySelector
}

// ContactOf returns how to call a Pod.
func ContactOf(pod *corev1.Pod) Contact {
	return Contact{
		Pod:          pod.Name,
		Address:      pod.Status.PodIP,
		AdminPort:    topology.PodPort(pod, "admin"),
		S3Port:       topology.PodPort(pod, "s3"),
		AdminToken:   mountedSecret(pod, topology.VolumeAdminToken),
		MetricsToken: mountedSecret(pod, topology.VolumeMetricsToken),
	}
}

// Contacts returns the Pods of a cluster that can take calls about buckets and keys, the best first.
// The caller uses the first one whose token it can read.
//
// The order is stable, so that all writes go to one node. Storage comes before gateways, whose counters do not show
// usage. The highest name comes first, since a rollout starts there and so moves the calls only once.
func Contacts(pods []*corev1.Pod) []Contact {
	serving := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !topology.Serving(pod) })
	slices.SortFunc(serving, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(contactRank(a), contactRank(b)), cmp.Compare(b.Name, a.Name))
	})
	var contacts []Contact
	for _, pod := range serving {
		contacts = append(contacts, ContactOf(pod))
	}
	return contacts
}

// contactRank puts last a Pod that has been taken out of its Services, as one with a damaged database is.
func contactRank(pod *corev1.Pod) int {
	switch {
	case pod.Labels[core.LabelTier] == "" || pod.Labels[core.LabelCluster] == "":
		return 2
	case pod.Labels[core.LabelTier] == core.TierGateway:
		return 1
	}
	return 0
}

func mountedSecret(pod *corev1.Pod, volumeName string) *corev1.SecretKeySelector {
	for _, volume := range pod.Spec.Volumes {
		if volume.Name == volumeName && volume.Secret != nil && len(volume.Secret.Items) == 1 {
			name := corev1.LocalObjectReference{Name: volume.Secret.SecretName}
			return &corev1.SecretKeySelector{LocalObjectReference: name, Key: volume.Secret.Items[0].Key}
		}
	}
	return nil
}
