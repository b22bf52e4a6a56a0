package topology

import "k8s.io/apimachinery/pkg/util/validation"

// LabelValue returns an object's name as a label value, shortened only if it must be.
func LabelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return DNSLabel(name, validation.LabelValueMaxLength)
}
