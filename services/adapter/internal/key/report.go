package key

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// longestList bounds the buckets that a status lists, so that it fits in an object.
const longestList = 500

// report writes the status, and makes Events of what a person should know.
func (p *pass) report(ctx context.Context, before []metav1.Condition, outcome error) error {
	doubtful := p.doubts.of(p.live.Ref())
	if len(doubtful) > 0 {
		p.KeyQueue.After(p.live.Ref(), doubtRecheck)
	}
	if err := p.live.MergeStatus(ctx, func(k *v1beta1.GarageKey) { p.describe(&k.Status, outcome, doubtful) }); err != nil {
		return err
	}
	s := p.k.Status
	p.WarnIfStuck(ctx, p.live, before, s.Conditions, s.Phase)
	p.Env.WarnOnChange(ctx, p.live, before, s.Conditions, core.ConditionSecretComplete, metav1.ConditionFalse)
	if s.ExpiresAt != nil && s.Phase == core.PhaseReady {
		p.KeyQueue.After(p.live.Ref(), time.Until(s.ExpiresAt.Time)+time.Second)
	}
	return nil
}

func (p *pass) describe(s *v1beta1.GarageKeyStatus, outcome error, doubtful []string) {
	generation := p.k.Generation
	s.ObservedGeneration, s.Phase = generation, inventory.Phase(outcome, p.live.Deleting())
	problem.Conclude(&s.Conditions, &s.Problems, generation, outcome, reason.KeyReady, "the key and its Secret are as the spec says")
	if p.have == nil {
		return
	}
	s.KeyID, s.AccessKeyID = p.have.AccessKeyID, p.have.AccessKeyID
	s.CreatedAt, s.ExpiresAt = seconds(p.have.Created), seconds(p.have.Expiration)
	s.Permissions = &v1beta1.KeyPermissions{CreateBucket: p.have.Permissions.CreateBucket}
	if at := p.have.Expiration; s.Phase == core.PhaseReady && at != nil && at.Before(time.Now()) {
		s.Phase = core.PhaseExpired
	}
	if p.secret.written {
		s.SecretRef = &corev1.SecretReference{Namespace: p.k.Namespace, Name: p.k.Template().Name}
		if p.secret.gap == "" {
			status.Set(&s.Conditions, generation, core.ConditionSecretComplete, true, reason.Complete, "the Secret holds all that its template asks for")
		} else {
			status.Set(&s.Conditions, generation, core.ConditionSecretComplete, false, reason.EndpointUnknown, p.secret.gap)
		}
	}
	aliases := p.describeBuckets(s)
	if p.rights == nil {
		return
	}
	s.ClusterWide, s.ManagedBucketGrants, s.EffectivePermissions = p.k.Spec.AllBuckets != nil, union(p.rights.named(), doubtful), nil
	ids := slices.Sorted(maps.Keys(p.rights.access))
	for _, id := range ids[:min(len(ids), longestList)] {
		sources := slices.Compact(slices.Sorted(slices.Values(p.rights.sources[id])))
		s.EffectivePermissions = append(s.EffectivePermissions, v1beta1.EffectivePermission{
			BucketID: id, BucketAlias: aliases[id], Access: p.rights.access[id], Source: strings.Join(sources, ","),
		})
	}
}

// describeBuckets lists what the key can reach, and returns each bucket's name.
func (p *pass) describeBuckets(s *v1beta1.GarageKeyStatus) map[string]string {
	first := func(names []string) string {
		if len(names) == 0 {
			return ""
		}
		return slices.Min(names) // Garage's order is not stable.
	}
	aliases := map[string]string{}
	s.Buckets = nil
	for _, bucket := range p.have.Buckets {
		if aliases[bucket.ID] = first(bucket.GlobalAliases); v1beta1.Access(bucket.Permissions).Any() {
			s.Buckets = append(s.Buckets, v1beta1.KeyBucketStatus{
				BucketID: bucket.ID, GlobalAlias: aliases[bucket.ID], LocalAlias: first(bucket.LocalAliases), Access: v1beta1.Access(bucket.Permissions),
			})
		}
	}
	slices.SortFunc(s.Buckets, func(a, b v1beta1.KeyBucketStatus) int { return cmp.Compare(a.BucketID, b.BucketID) })
	s.Buckets = s.Buckets[:min(len(s.Buckets), longestList)]
	return aliases
}

func seconds(t *time.Time) *metav1.Time {
	if t == nil {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}
