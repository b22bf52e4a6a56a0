package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Unworkable returns a fault that names the settings at or under a path, such as spec.cors, that cannot do what they
// say. It returns nil if there are none. Admission refuses such settings, but an earlier release did not.
func Unworkable(b *v1beta1.GarageBucket, path string) error {
	var found field.ErrorList
	for _, err := range validate.BucketUnworkable(b) {
		if strings.HasPrefix(err.Field, path) {
			found = append(found, err)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return fault.Terminal(reason.SettingCannotWork, found.ToAggregate().Error(), "")
}
