package bucket

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/s3"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/format"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

const (
	// usageEvery is the most often that usage alone changes a status.
	usageEvery = 30 * time.Second
	// longestList bounds the keys that a status lists.
	longestList = 500
)

// report writes the status, and makes Events of what a person should know.
func (p *pass) report(ctx context.Context, before []metav1.Condition, outcome error) error {
	next := p.b.Status.DeepCopy()
	p.describe(next, outcome)
	if p.have != nil && p.usageIsDue(next) {
		describeUsage(next, p.have)
	}
	if err := p.live.MergeStatus(ctx, func(b *v1beta1.GarageBucket) { b.Status = *next }); err != nil {
		return err
	}
	p.WarnIfStuck(ctx, p.live, before, next.Conditions, next.Phase)
	for condition, unhealthy := range map[string]metav1.ConditionStatus{
		core.ConditionBucketLost: metav1.ConditionTrue, core.ConditionQuotaNearlyFull: metav1.ConditionTrue,
		core.ConditionLifecycleConfigured: metav1.ConditionFalse, core.ConditionCORSConfigured: metav1.ConditionFalse,
	} {
		p.Env.WarnOnChange(ctx, p.live, before, next.Conditions, condition, unhealthy)
	}
	return nil
}

// usageIsDue lets usage ride along with any other change, and otherwise spaces it out.
func (p *pass) usageIsDue(next *v1beta1.GarageBucketStatus) bool {
	fresh := next.DeepCopy()
	describeUsage(fresh, p.have)
	if !equality.Semantic.DeepEqual(next, &p.b.Status) || equality.Semantic.DeepEqual(next, fresh) {
		return true
	}
	if last, ok := p.usageWritten.Load(p.live.Ref()); ok && time.Since(last.(time.Time)) < usageEvery {
		p.BucketQueue.After(p.live.Ref(), usageEvery-time.Since(last.(time.Time)))
		return false
	}
	p.usageWritten.Store(p.live.Ref(), time.Now())
	return true
}

func describeUsage(s *v1beta1.GarageBucketStatus, have *garage.Bucket) {
	s.Size, s.QuotaUsage = format.Size(have.Bytes), plan.Usage(have)
	s.IncompleteUploads, s.IncompleteUploadParts, s.IncompleteUploadBytes = have.UnfinishedMultipartUploads, have.UnfinishedMultipartUploadParts, have.UnfinishedMultipartUploadBytes
}

func (p *pass) describe(s *v1beta1.GarageBucketStatus, outcome error) {
	generation := p.b.Generation
	s.ObservedGeneration, s.Phase = generation, inventory.Phase(outcome, p.live.Deleting())
	problem.Conclude(&s.Conditions, &s.Problems, generation, outcome, reason.BucketReady, "the bucket is as its spec says")
	for _, theirs := range []string{"BucketLookupStuck", "BucketMetadataDegraded"} { // garage-operator's; Ready says the same.
		meta.RemoveStatusCondition(&s.Conditions, theirs)
	}
	p.describeRules(s, core.ConditionCORSConfigured, p.b.Spec.CORS != nil, p.cors, outcome)
	p.describeRules(s, core.ConditionLifecycleConfigured, p.b.Spec.Lifecycle != nil, p.lifecycle, outcome)
	if p.lifecycle != nil && p.lifecycle.err == nil {
		s.LifecycleRules = nil
		for _, rule := range s3.LifecycleRules(p.b.Spec.Lifecycle) {
			s.LifecycleRules = append(s.LifecycleRules, v1beta1.LifecycleRuleStatus{ID: rule.ID, Status: rule.Status})
		}
	}
	if p.have == nil {
		return
	}
	s.BucketID, s.CreatedAt = p.have.ID, new(metav1.NewTime(p.have.Created.Truncate(time.Second)))
	p.describeNames(s)
	p.describeKeys(s)
	if quotas := p.b.Spec.Quotas; quotas == nil || quotas.MaxSize == nil && quotas.MaxObjects == nil {
		meta.RemoveStatusCondition(&s.Conditions, core.ConditionQuotaNearlyFull)
	} else if full, message := plan.NearlyFull(quotas, p.have); full {
		status.Set(&s.Conditions, generation, core.ConditionQuotaNearlyFull, true, reason.QuotaNearlyFull, message)
	} else {
		status.Set(&s.Conditions, generation, core.ConditionQuotaNearlyFull, false, reason.WithinQuota, message)
	}
}

func (p *pass) describeRules(s *v1beta1.GarageBucketStatus, condition string, declared bool, v *verdict, outcome error) {
	set := func(holds bool, reason, message string) {
		status.Set(&s.Conditions, p.b.Generation, condition, holds, reason, message)
	}
	switch last := meta.FindStatusCondition(s.Conditions, condition); {
	case v != nil && v.err != nil:
		set(false, fault.Of(v.err).Reason, v.err.Error())
	case v != nil && declared:
		set(true, reason.Applied, "Garage holds the rules as they are written")
		recordRules(s, condition, true)
	case v != nil, !declared && !setByUs(s, condition):
		meta.RemoveStatusCondition(&s.Conditions, condition)
		recordRules(s, condition, false)
	case declared && outcome != nil && !p.live.Deleting() && (last == nil || last.ObservedGeneration != p.b.Generation):
		set(false, fault.Of(outcome).Reason, "the rules have not been set: "+outcome.Error())
	}
}

func (p *pass) describeNames(s *v1beta1.GarageBucketStatus) {
	has := func(alias string) bool { return slices.Contains(p.have.GlobalAliases, alias) }
	if want := p.b.GlobalAlias(); has(want) {
		s.GlobalAlias = want
		if added := p.b.Spec.BucketID == "" || s.PendingGlobalAlias == want; added && !has(s.ManagedGlobalAlias) {
			s.ManagedGlobalAlias = want
		} else if !has(s.ManagedGlobalAlias) { // An adopted bucket came with this name.
			s.ManagedGlobalAlias = ""
		}
	} else if !has(s.GlobalAlias) {
		s.GlobalAlias = ""
	}
	// A pending name that is still wanted stays, or each try at a taken name would write the status twice.
	if pending := s.PendingGlobalAlias; pending == s.ManagedGlobalAlias || !has(pending) && pending != p.b.GlobalAlias() {
		s.PendingGlobalAlias = ""
	}

	s.WebsiteEnabled, s.WebsiteConfig, s.WebsiteURL = p.have.WebsiteAccess, nil, ""
	if site := p.have.WebsiteConfig; p.have.WebsiteAccess && site != nil {
		s.WebsiteConfig = &v1beta1.WebsiteStatus{IndexDocument: site.IndexDocument, ErrorDocument: site.ErrorDocument}
		if domain := p.site.WebRootDomain; domain != "" && s.GlobalAlias != "" {
			s.WebsiteURL = "http://" + s.GlobalAlias + "." + strings.TrimPrefix(domain, ".")
		}
	}
}

func (p *pass) describeKeys(s *v1beta1.GarageBucketStatus) {
	s.Keys, s.LocalAliases = nil, nil
	for _, key := range p.have.Keys {
		if access := v1beta1.Access(key.Permissions); access.Any() && !mark.IsKey(key.AccessKeyID) {
			s.Keys = append(s.Keys, v1beta1.BucketKeyStatus{KeyID: key.AccessKeyID, Name: key.Name, Permissions: v1beta1.BucketKeyAccess(access)})
		}
	}
	slices.SortFunc(s.Keys, func(a, b v1beta1.BucketKeyStatus) int { return cmp.Compare(a.KeyID, b.KeyID) })
	s.Keys = s.Keys[:min(len(s.Keys), longestList)]
	have := p.localAliases()
	for _, alias := range have {
		if !mark.IsKey(alias.AccessKeyID) {
			s.LocalAliases = append(s.LocalAliases, p.aliasStatus(alias))
		}
	}
	slices.SortFunc(s.LocalAliases, compareAliases)
	if p.keys == nil {
		return
	}

	managed := slices.DeleteFunc(slices.Clone(s.ManagedLocalAliases), func(recorded v1beta1.LocalAliasStatus) bool {
		alias := garage.LocalAlias{AccessKeyID: recorded.KeyID, Alias: recorded.Alias}
		return !slices.Contains(have, alias) || slices.Contains(p.keys.aliases, alias)
	})
	for _, alias := range p.keys.aliases {
		if p.b.Spec.BucketID == "" || slices.ContainsFunc(s.ManagedLocalAliases, records(alias)) {
			managed = append(managed, p.aliasStatus(alias))
		}
	}
	s.ManagedLocalAliases = slices.SortedFunc(slices.Values(managed), compareAliases)
	for _, entry := range p.keys.permissions {
		s.ManagedKeyGrants = append(s.ManagedKeyGrants, entry.keyID)
	}
	s.ManagedKeyGrants = slices.DeleteFunc(s.ManagedKeyGrants, func(id string) bool { return !rightsOf(p.have, id).Any() })
	s.ManagedKeyGrants = slices.Compact(slices.Sorted(slices.Values(s.ManagedKeyGrants)))
}

func (p *pass) aliasStatus(alias garage.LocalAlias) v1beta1.LocalAliasStatus {
	s := v1beta1.LocalAliasStatus{KeyID: alias.AccessKeyID, Alias: alias.Alias}
	if p.keys != nil {
		s.KeyName = p.keys.names[alias.AccessKeyID]
	}
	return s
}

func compareAliases(a, b v1beta1.LocalAliasStatus) int {
	return cmp.Or(cmp.Compare(a.KeyID, b.KeyID), cmp.Compare(a.Alias, b.Alias))
}
