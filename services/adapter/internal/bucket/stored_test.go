package bucket

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/s3"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// The tests of this file are about what the first release stored, and admission now refuses.

func reasonOf(s snapshot, condition string) string {
	if c := meta.FindStatusCondition(describe(s.bucket, pass{Snapshot: s}, nil).Conditions, condition); c != nil {
		return c.Reason
	}
	return ""
}

func planOf(s snapshot) ([]step, error) {
	s.ownership.World.Buckets = map[access.Name]access.Bucket{photos: access.BucketOf(s.bucket)}
	return planBucket(s, nil, time.Time{})
}

func TestCORSRulesInTheFormerFormAreSetAgain(t *testing.T) {
	s, origins, methods := settled(), []string{"https://a", "https://b", "c.example"}, []string{"PUT"}
	s.bucket.Spec.CORS = &v1beta1.CORS{Rules: []v1beta1.CORSRule{{AllowedOrigins: origins, AllowedMethods: methods}}}
	s.bucket.Status.ManagedRules = []string{"cors"}
	s.bucket.Status.Conditions = []metav1.Condition{{Type: core.ConditionCORSConfigured, Reason: reason.Applied}}
	s.rules.have = map[*ruleSet]string{
		corsRules: s3.Text(s3.CORS, []s3.CORSRule{{AllowedOrigin: origins, AllowedMethod: methods}}),
	}
	steps, _ := planOf(s)
	require.Len(t, steps, 1)
	assert.IsType(t, putRules{}, steps[0])

	s.rules.have[corsRules] = corsRules.want(s.bucket.Spec)
	steps, outcome := planOf(s)
	assert.Empty(t, steps)
	assert.NoError(t, outcome, "the bucket stays Ready")
	assert.Equal(t, reason.SettingCannotWork, reasonOf(s, core.ConditionCORSConfigured), "c.example has no scheme")
}

func TestAnErrorDocumentThatWouldStopGarageIsTakenOut(t *testing.T) {
	s := settled()
	s.bucket.Spec.Website = &v1beta1.Website{Enabled: true, ErrorDocument: "not found.html"}
	s.have.WebsiteAccess = true
	s.have.WebsiteConfig = &garage.Website{IndexDocument: "index.html", ErrorDocument: "not found.html"}
	steps, _ := planOf(s)
	require.Len(t, steps, 1)
	assert.Equal(t, &garage.WebsiteAccess{Enabled: true, IndexDocument: "index.html"}, steps[0].(changeBucket).Update.WebsiteAccess)
	assert.Equal(t, reason.SettingCannotWork, reasonOf(s, conditionWebsiteNotServed))
}

func TestABadAgeAbortsNoUpload(t *testing.T) {
	asking := func(request, age string) func(*snapshot) {
		return func(s *snapshot) {
			s.bucket.Annotations = map[string]string{core.AnnotationCleanupMPU: request, core.AnnotationCleanupMPUOlderThan: age}
		}
	}
	checkPlans(t, false, map[string]planCase{
		"a bad age is reported":                {arrange: asking("true", "a week"), reason: reason.InvalidSpec},
		"with no request, it holds nothing up": {arrange: asking("false", "a week")},
	})
	s := settled()
	asking("true", "7d")(&s)
	assert.Equal(t, abortUploads{7 * 24 * time.Hour}, requestSteps(s, nil)[0])
}
