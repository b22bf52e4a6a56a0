package validate

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/duration"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

const (
	defaultCleanupAge = 24 * time.Hour
	// maxCleanupAge keeps Garage's subtraction from the present time far from wrapping, which would abort every upload.
	maxCleanupAge = 3650 * 24 * time.Hour
)

// CleanupAge returns how old an unfinished upload must be for the annotation cleanup-mpu to abort it.
// That is a day if the bucket states no age. If it states a bad one, there is a fault and no age.
func CleanupAge(b *v1beta1.GarageBucket) (time.Duration, field.ErrorList) {
	text, stated := b.Annotations[core.AnnotationCleanupMPUOlderThan]
	if !stated {
		return defaultCleanupAge, nil
	}
	age, err := duration.Parse(text)
	if err == nil && age >= 0 && age <= maxCleanupAge {
		return age, nil
	}
	var f faults
	f.invalid(annotations.Key(core.AnnotationCleanupMPUOlderThan), text,
		"it is not a duration between 0s and 3650d; write it like 12h or 7d")
	return 0, f.list()
}

// bucketRequests judges only writes, so that a bad annotation does not stop a bucket from being looked after.
func bucketRequests(b *v1beta1.GarageBucket) field.ErrorList {
	_, found := CleanupAge(b)
	return found
}

func (w *warnings) requestFlags(have map[string]string) {
	for _, name := range []string{core.AnnotationCleanupMPU, core.AnnotationAcknowledgeLostBucket} {
		if value, set := have[name]; set && value != "true" && value != "false" {
			w.add(annotations.Key(name), `it has no effect unless it is "true"`)
		}
	}
}
