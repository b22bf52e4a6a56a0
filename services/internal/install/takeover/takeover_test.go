package takeover

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestAStepOutlastsADeletedWebhookButNoOtherRefusal(t *testing.T) {
	lagging := apierrors.NewInternalError(errors.New(`failed calling webhook "old": service "gone" not found`))
	for name, tc := range map[string]struct {
		refusal error
		lasts   time.Duration
		passes  bool
	}{
		"a webhook that is about to go": {lagging, time.Second, true},
		"one that stays":                {lagging, time.Hour, false},
		"another error":                 {apierrors.NewInternalError(errors.New("etcd is full")), time.Second, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			err := step{do: func(context.Context) error {
				if time.Since(started) < tc.lasts {
					return tc.refusal
				}
				return nil
			}}.run(t.Context())
			assert.Equal(t, tc.passes, err == nil, name)
		})
	}
}
