package s3

import (
	"time"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

// LifecycleRule is a lifecycle rule in the only form that Garage keeps whole. It silently drops any
// other kind of filter, and the rule then covers the whole bucket.
type LifecycleRule struct {
	ID         string `xml:"ID"`
	Status     string
	Filter     *filter     `xml:",omitempty"`
	Expiration *expiration `xml:",omitempty"`
	Abort      *abort      `xml:"AbortIncompleteMultipartUpload,omitempty"`
}

type filter struct {
	And                   *filter `xml:",omitempty"`
	Prefix                string  `xml:",omitempty"`
	ObjectSizeGreaterThan *int64  `xml:",omitempty"`
	ObjectSizeLessThan    *int64  `xml:",omitempty"`
}

type expiration struct {
	Days *int32 `xml:",omitempty"`
	Date string `xml:",omitempty"`
}

type abort struct{ DaysAfterInitiation int32 }

// LifecycleRules returns a spec's rules, spelled as Garage reads them back.
func LifecycleRules(spec *v1beta1.Lifecycle) (rules []LifecycleRule) {
	if spec == nil {
		return nil
	}
	for _, r := range spec.Rules {
		rule := LifecycleRule{ID: r.ID, Status: v1beta1.RuleDisabled, Filter: filterOf(r.Filter)}
		if r.IsEnabled() {
			rule.Status = v1beta1.RuleEnabled
		}
		if r.ExpirationDays != nil {
			rule.Expiration = &expiration{Days: r.ExpirationDays}
		} else if r.ExpirationDate != nil {
			rule.Expiration = &expiration{Date: r.ExpirationDate.UTC().Format(time.RFC3339)}
		}
		if days := r.AbortIncompleteMultipartUploadDays; days != nil {
			rule.Abort = &abort{*days}
		}
		rules = append(rules, rule)
	}
	return rules
}

func filterOf(spec *v1beta1.LifecycleFilter) *filter {
	if spec == nil {
		return nil
	}
	f := &filter{
		Prefix: spec.Prefix, ObjectSizeGreaterThan: spec.ObjectSizeGreaterThan,
		ObjectSizeLessThan: spec.ObjectSizeLessThan,
	}
	conditions := 0
	for _, set := range []bool{f.Prefix != "", f.ObjectSizeGreaterThan != nil, f.ObjectSizeLessThan != nil} {
		if set {
			conditions++
		}
	}
	switch conditions {
	case 0:
		return nil
	case 1:
		return f
	}
	return &filter{And: f}
}
