package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// podWithToken returns a serving Pod that mounts its admin token from a Secret.
func podWithToken(name, tier, secret string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{core.LabelCluster: "c", core.LabelTier: tier}},
		Spec: corev1.PodSpec{Volumes: []corev1.Volume{{
			Name: topology.VolumeAdminToken,
			VolumeSource: corev1.VolumeSource{
				Secret: &corev1.SecretVolumeSource{SecretName: secret, Items: []corev1.KeyToPath{{Key: "admin-token"}}},
			},
		}}},
		Status: corev1.PodStatus{
			PodIP:      "10.0.0.1",
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{
				{Name: topology.Container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			},
		},
	}
}

func TestContacts(t *testing.T) {
	storage := func(name, secret string) *corev1.Pod { return podWithToken(name, core.TierStorage, secret) }
	unready, stopping := storage("c", "new"), storage("d", "old")
	unready.Status.Conditions = nil
	stopping.DeletionTimestamp = &metav1.Time{}

	for name, tc := range map[string]struct {
		pods []*corev1.Pod
		want []string
	}{
		"each Pod is called with the token that it mounts": {
			[]*corev1.Pod{storage("a", "old"), storage("b", "new")}, []string{"b with new", "a with old"},
		},
		"a Pod that does not serve is not called": {
			[]*corev1.Pod{unready, storage("a", "old"), stopping}, []string{"a with old"},
		},
		"a Pod that is out of its Services comes last": {
			[]*corev1.Pod{podWithToken("z", "", "new"), podWithToken("a", core.TierGateway, "old")},
			[]string{"a with old", "z with new"},
		},
		"storage comes before gateways": {
			[]*corev1.Pod{podWithToken("z", core.TierGateway, "new"), storage("a", "old")},
			[]string{"a with old", "z with new"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var have []string
			for _, contact := range node.Contacts(tc.pods) {
				have = append(have, contact.Pod+" with "+contact.AdminToken.Name)
			}
			assert.Equal(t, tc.want, have)
		})
	}
}
