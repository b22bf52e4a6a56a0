// Package plan decides what to change about buckets and keys. It takes values and returns values.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// The actions of bucket steps, as the activity stream names them.
const (
	SettingsChanged    = "SettingsChanged"
	GlobalAliasAdded   = "GlobalAliasAdded"
	GlobalAliasRemoved = "GlobalAliasRemoved"
	LocalAliasAdded    = "LocalAliasAdded"
	LocalAliasRemoved  = "LocalAliasRemoved"
)

// BucketStep is one call to Garage.
type BucketStep struct {
	Action string
	// Alias has no key for a global alias.
	Alias         garage.LocalAlias
	Update        garage.BucketUpdate
	Before, After string
}

// Bucket returns the next steps that bring a bucket to its spec, and none when they agree.
// wantLocal is the spec's local aliases whose keys exist, and haveLocal is all that the bucket has.
func Bucket(b *v1beta1.GarageBucket, have *garage.Bucket, wantLocal, haveLocal []garage.LocalAlias) []BucketStep {
	return slices.Concat(settingsSteps(b, have), globalAliasSteps(b, have),
		localAliasSteps(b.Status.ManagedLocalAliases, wantLocal, haveLocal))
}

func settingsSteps(b *v1beta1.GarageBucket, have *garage.Bucket) []BucketStep {
	spec, step := b.Spec, BucketStep{Action: SettingsChanged}
	var before, after []string
	if want := quotasOf(spec.Quotas); quotasText(want) != quotasText(have.Quotas) {
		step.Update.Quotas = &want
		before, after = append(before, quotasText(have.Quotas)), append(after, quotasText(want))
	}
	var want, has garage.WebsiteAccess
	if spec.Website.IsEnabled() {
		want = garage.WebsiteAccess{
			Enabled: true, IndexDocument: spec.Website.Index(), ErrorDocument: spec.Website.ErrorDocument,
		}
		if Unworkable(b, "spec.website.errorDocument") != nil { // It would stop Garage, for every tenant.
			want.ErrorDocument = ""
		}
	}
	if have.WebsiteAccess && have.WebsiteConfig != nil {
		has = garage.WebsiteAccess{
			Enabled: true, IndexDocument: have.WebsiteConfig.IndexDocument,
			ErrorDocument: have.WebsiteConfig.ErrorDocument,
		}
	}
	if want != has {
		step.Update.WebsiteAccess = &want
		before, after = append(before, websiteText(has)), append(after, websiteText(want))
	}
	if before == nil {
		return nil
	}
	step.Before, step.After = strings.Join(before, "; "), strings.Join(after, "; ")
	return []BucketStep{step}
}

func quotasOf(spec *v1beta1.Quotas) (quotas garage.Quotas) {
	if spec == nil {
		return quotas
	}
	quotas.MaxObjects = spec.MaxObjects
	if spec.MaxSize != nil {
		quotas.MaxSize = new(spec.MaxSize.Value())
	}
	return quotas
}

func quotasText(q garage.Quotas) string {
	limit := func(n *int64) string {
		if n == nil {
			return "none"
		}
		return fmt.Sprint(*n)
	}
	return "maxSize " + limit(q.MaxSize) + ", maxObjects " + limit(q.MaxObjects)
}

func websiteText(w garage.WebsiteAccess) string {
	if !w.Enabled {
		return "website off"
	}
	return fmt.Sprintf("website on, index %q, error %q", w.IndexDocument, w.ErrorDocument)
}

// globalAliasSteps removes the old alias only once the new one exists, and only if the status records it as ours.
func globalAliasSteps(b *v1beta1.GarageBucket, have *garage.Bucket) (steps []BucketStep) {
	want := b.GlobalAlias()
	remove := func(alias string) {
		if alias != want && slices.Contains(have.GlobalAliases, alias) {
			steps = append(steps, BucketStep{
				Action: GlobalAliasRemoved, Alias: garage.LocalAlias{Alias: alias}, Before: alias,
			})
		}
	}
	// An interrupted rename may have left a pending alias. It goes first, since the status can record only one.
	if len(have.GlobalAliases) > 1 {
		remove(b.Status.PendingGlobalAlias)
	}
	if !slices.Contains(have.GlobalAliases, want) {
		return append(steps, BucketStep{Action: GlobalAliasAdded, Alias: garage.LocalAlias{Alias: want}, After: want})
	}
	remove(b.Status.ManagedGlobalAlias)
	remove(ReservationAlias(b))
	return steps
}

// RecordRename records in s that the spec's alias is about to be added. The bucket may have an alias from a create or a
// rename that was interrupted before it wrote the status. That alias is first recorded as ours, so that it is removed.
func RecordRename(s *v1beta1.GarageBucketStatus, b *v1beta1.GarageBucket, have *garage.Bucket) {
	madeForIt := access.BucketOf(b).Adopts == "" && !have.Created.Before(b.CreationTimestamp.Time)
	switch names := have.GlobalAliases; {
	case slices.Contains(names, s.PendingGlobalAlias) && !slices.Contains(names, s.ManagedGlobalAlias):
		s.ManagedGlobalAlias = s.PendingGlobalAlias
	case s.ManagedGlobalAlias == "" && madeForIt && len(names) == 1:
		s.ManagedGlobalAlias = names[0]
	}
	if s.ManagedGlobalAlias != b.GlobalAlias() {
		s.PendingGlobalAlias = b.GlobalAlias()
	}
}

// ReservationAlias is the name under which garage-operator creates a bucket, before it gives it the real one.
func ReservationAlias(b *v1beta1.GarageBucket) string {
	return access.ReservationAlias(kube.RefOf(b), b.UID)
}

func localAliasSteps(managed []v1beta1.LocalAliasStatus, want, have []garage.LocalAlias) (steps []BucketStep) {
	for _, alias := range want {
		if !slices.Contains(have, alias) {
			steps = append(steps, BucketStep{
				Action: LocalAliasAdded, Alias: alias, After: alias.Alias + " for " + alias.AccessKeyID,
			})
		}
	}
	for _, recorded := range managed {
		alias := garage.LocalAlias{AccessKeyID: recorded.KeyID, Alias: recorded.Alias}
		if slices.Contains(have, alias) && !slices.Contains(want, alias) {
			steps = append(steps, BucketStep{
				Action: LocalAliasRemoved, Alias: alias, Before: alias.Alias + " for " + alias.AccessKeyID,
			})
		}
	}
	return steps
}
