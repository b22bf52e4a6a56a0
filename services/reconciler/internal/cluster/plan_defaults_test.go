package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestOnlyANewClusterGetsTheDefaults(t *testing.T) {
	fresh, restored := newWorld(2), newWorld(2)
	put(restored, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "metadata-c-storage-0-0"}})
	for w, want := range map[*world]bool{fresh: true, restored: false} {
		w.pass(t)
		w.cluster.Spec.Storage.Replicas++
		w.pass(t)
		assert.Len(t, w.statefulSets, 3)
		for _, set := range w.statefulSets {
			assert.Equal(t, want, set.Spec.Template.Spec.SecurityContext != nil, set.Name)
		}
		assert.Equal(t, want, len(w.budgets) > 0)
	}
}

func TestAClaimThatIsBroughtLaterRestartsNothing(t *testing.T) {
	w := runningWorld(t)
	put(w, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "brought"}})
	steps, why := w.pass(t)
	assert.Equal(t, []string{"patch Secret c-rpc-secret: outlive the cluster"}, steps)
	assert.Equal(t, reason.ClusterReady, why)
}

func TestAProtectedClusterExemptsAnExpendableClaimUnlessItIsDeleted(t *testing.T) {
	w := newWorld(1)
	w.cluster.Annotations = map[string]string{core.AnnotationProtect: "true"}
	steps := func() (names []string) {
		p := &planner{facts: facts{snapshot: w.snapshot}}
		for _, step := range p.removeClaim(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "d"}}) {
			names = append(names, step.String())
		}
		return names
	}
	assert.Equal(t,
		[]string{"patch PersistentVolumeClaim d: exempt from protection", "delete PersistentVolumeClaim d"}, steps())
	w.cluster.DeletionTimestamp = &metav1.Time{}
	assert.Equal(t, []string{"delete PersistentVolumeClaim d"}, steps())
}
