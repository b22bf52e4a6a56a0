package bucket

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

func TestAStatusWriteLeavesTheRouteToTheReconciler(t *testing.T) {
	ready := metav1.Condition{Type: core.ConditionReady}
	exposed := metav1.Condition{Type: core.ConditionWebsiteExposed, LastTransitionTime: metav1.Unix(1, 0)}
	without := v1beta1.GarageBucketStatus{Conditions: []metav1.Condition{ready}}
	with := v1beta1.GarageBucketStatus{
		Conditions: []metav1.Condition{ready, exposed}, WebsiteExposure: &v1beta1.WebsiteExposureStatus{Name: "a-website"},
	}
	assert.Equal(t, with, keepRoute(&without, with))
	assert.Equal(t, without, keepRoute(&with, without))
}
