package access_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

func TestRecognizingAGarage(t *testing.T) {
	const first, second = "2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"
	older := access.RecordedBucket{Created: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	newer := access.RecordedBucket{Created: older.Created.AddDate(0, 0, 1)}
	both := []access.RecordedBucket{newer, older}

	for name, tc := range map[string]struct {
		evidence access.Recognition
		refused  bool
	}{
		"a cluster that never had a bucket": {access.Recognition{}, false},
		"one bucket of ours is enough": {
			access.Recognition{Recorded: []access.RecordedBucket{older, {Listed: true}}}, false,
		},
		"an empty database":              {access.Recognition{Recorded: both, Deleted: new(0)}, true},
		"every bucket was deleted":       {access.Recognition{Recorded: both, Deleted: new(2)}, false},
		"too few deletions explain it":   {access.Recognition{Recorded: both, Deleted: new(1)}, true},
		"an imported key proves nothing": {access.Recognition{Recorded: both, Deleted: new(0), HasOurKey: true}, true},
		"a key of ours must do when Garage does not count deletions": {
			access.Recognition{Recorded: both, HasOurKey: true}, false,
		},
		"no evidence at all":       {access.Recognition{Recorded: both}, true},
		"the loss is acknowledged": {access.Recognition{Recorded: both, Acknowledged: " " + second + "\n"}, false},
		"an earlier acknowledgement does not cover later buckets": {
			access.Recognition{Recorded: both, Acknowledged: first}, true,
		},
		"an acknowledgement must be a time": {access.Recognition{Recorded: both, Acknowledged: "true"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			refusal := tc.evidence.Refusal()
			if assert.Equal(t, tc.refused, refusal != nil) && tc.refused {
				assert.Contains(t, refusal.Remedy, access.AnnotationAcknowledgeMissingBuckets+"="+second)
			}
		})
	}
}
