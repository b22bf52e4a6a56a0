package validate

import (
	"time"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

const (
	shortestRotation = time.Hour
	longestRotation  = 3650 * 24 * time.Hour
	// maxRequest bounds the annotations that the status repeats.
	maxRequest = 128
)

func (f *faults) rotation(k *v1beta1.GarageKey) {
	for _, name := range []string{core.AnnotationRotate, core.AnnotationRevokeOlderPairs} {
		if value := k.Annotations[name]; len(value) > maxRequest {
			f.invalid(annotations.Key(name), len(value), "it is over %d bytes; use a short value, such as a date", maxRequest)
		}
	}
	if why := WhyNotRotatable(k); why != "" && k.Annotations[core.AnnotationRotate] != "" {
		f.forbidden(annotations.Key(core.AnnotationRotate), "%s", why)
	}
	if k.Spec.Rotation == nil {
		return
	}
	at, followsSecret := spec.Child("rotation"), k.Spec.ImportKey != nil && k.Spec.ImportKey.SecretRef != nil
	if why := WhyNotRotatable(k); why != "" && (!followsSecret || k.Spec.Rotation.Every != "") {
		f.forbidden(at, "%s", why)
	}

	every, err := k.RotationInterval()
	switch stated := k.Spec.Rotation.Every; {
	case err != nil:
		f.invalid(at.Child("every"), stated, "%v", err)
	case stated != "" && (every < shortestRotation || every > longestRotation):
		f.invalid(at.Child("every"), stated, "it must be from 1h to 3650d; Garage keeps a trace of every key for ever")
	}
	switch overlap, err := k.RotationOverlap(); {
	case err != nil:
		f.invalid(at.Child("overlap"), k.Spec.Rotation.Overlap, "%v", err)
	case overlap < 0 || overlap > longestRotation:
		f.invalid(at.Child("overlap"), k.Spec.Rotation.Overlap, "it must be from 0s to 3650d")
	case every >= shortestRotation && overlap > every*v1beta1.MaxRetiringPairs:
		f.invalid(at.Child("overlap"), overlap.String(),
			"more than %d older pairs would work at once; shorten it, or rotate less often", v1beta1.MaxRetiringPairs)
	}
}

// WhyNotRotatable says why Pitcrew cannot make a new pair for a key, with the remedy. It is empty if it can.
func WhyNotRotatable(k *v1beta1.GarageKey) string {
	switch from := k.Spec.ImportKey; {
	case k.Spec.KeyID != "":
		return "spec.keyId names the one pair that the key may have; remove that field first, and the object keeps its key"
	case from != nil && from.SecretRef != nil:
		return "the key's pairs come from Secret " + from.SecretRef.Name + "; put a new pair there, " +
			"and set spec.rotation with no schedule, so that the key follows it"
	case from != nil:
		return "spec.importKey holds the one pair that the key may have; make another GarageKey that imports from a Secret"
	}
	return ""
}
