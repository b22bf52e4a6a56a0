package bucket

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/s3"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// ruleSet is one of the two settings that only S3 can change. The adapter does so with its reserved key.
// A failure goes in the set's own condition, and leaves Ready alone.
type ruleSet struct {
	// name is the set's entry in status.managedRules.
	name      string
	condition string
	action    string
	// needs is the rights that S3 asks for.
	needs v1beta1.Access

	declared func(v1beta1.GarageBucketSpec) bool
	// want and get return rules as text that is equal if the rules are. No rules are the empty text.
	want func(v1beta1.GarageBucketSpec) string
	get  func(context.Context, s3.Client, string) (string, error)
	// put sets the rules of a spec, which removes them if it has none.
	put func(context.Context, s3.Client, string, v1beta1.GarageBucketSpec) error
}

var (
	lifecycleRules = withCalls(ruleSet{
		name: "lifecycle", condition: core.ConditionLifecycleConfigured, action: "LifecycleChanged",
		needs:    v1beta1.Access{Read: true, Write: true},
		declared: func(spec v1beta1.GarageBucketSpec) bool { return spec.Lifecycle != nil },
	}, s3.Lifecycle, func(spec v1beta1.GarageBucketSpec) []s3.LifecycleRule { return s3.LifecycleRules(spec.Lifecycle) })

	corsRules = withCalls(ruleSet{
		name: "cors", condition: core.ConditionCORSConfigured, action: "CORSChanged",
		needs:    v1beta1.Access{Owner: true},
		declared: func(spec v1beta1.GarageBucketSpec) bool { return spec.CORS != nil },
	}, s3.CORS, func(spec v1beta1.GarageBucketSpec) []s3.CORSRule { return s3.CORSRules(spec.CORS) })

	ruleSets = []*ruleSet{lifecycleRules, corsRules}
)

func withCalls[R s3.Rule](set ruleSet, setting s3.Setting, rulesOf func(v1beta1.GarageBucketSpec) []R) *ruleSet {
	set.want = func(spec v1beta1.GarageBucketSpec) string { return s3.Text(setting, rulesOf(spec)) }
	set.get = func(ctx context.Context, client s3.Client, bucketID string) (string, error) {
		have, err := s3.Get[R](ctx, client, setting, bucketID)
		return s3.Text(setting, have), err
	}
	set.put = func(ctx context.Context, client s3.Client, bucketID string, spec v1beta1.GarageBucketSpec) error {
		return s3.Put(ctx, client, setting, bucketID, rulesOf(spec))
	}
	return &set
}

// setByUs reports whether the rules in Garage are the object's to remove. Those that others set are left alone.
// garage-operator recorded that only by listing its lifecycle rules.
func (r *ruleSet) setByUs(s *v1beta1.GarageBucketStatus) bool {
	return slices.Contains(s.ManagedRules, r.name) || r == lifecycleRules && len(s.LifecycleRules) > 0
}

func (r *ruleSet) managed(b *v1beta1.GarageBucket) bool {
	return r.declared(b.Spec) || r.setByUs(&b.Status)
}

func (r *ruleSet) record(s *v1beta1.GarageBucketStatus, ours bool) {
	names := sets.New(s.ManagedRules...).Delete(r.name)
	if ours {
		names.Insert(r.name)
	} else if r == lifecycleRules {
		s.LifecycleRules = nil
	}
	s.ManagedRules = sets.List(names)
}

// rules is what has been read of the managed rule sets.
type rules struct {
	// reservedKeyID is empty unless a set is managed and S3 can be reached.
	reservedKeyID string
	// have holds the sets that were read, and failures those that could not be.
	// A set is in neither while the reserved key lacks the rights for it.
	have     map[*ruleSet]string
	failures map[*ruleSet]error
}

func (o *observer) readRules(ctx context.Context, s snapshot) (rules, error) {
	found := rules{have: map[*ruleSet]string{}, failures: map[*ruleSet]error{}}
	for _, set := range ruleSets {
		if !set.managed(s.bucket) {
			continue
		}
		if s.conn.S3.Direct == "" {
			found.failures[set] = fault.Waiting(reason.S3Unavailable,
				"these rules are set through S3, and the adapter has found no endpoint that answers",
				fmt.Sprintf("set spec.connectTo.s3Endpoint on GarageCluster %s", s.bucket.Cluster()))
			continue
		}
		client, err := o.s3Client(ctx, s.conn)
		if err != nil {
			return found, err
		}
		found.reservedKeyID = client.AccessKeyID
		if access.Without(set.needs, rightsOf(s.have, client.AccessKeyID)).Any() {
			continue
		}
		text, err := set.get(ctx, client, s.have.ID)
		// A right that was just given may take a moment to reach the node that serves S3.
		for tries := 0; errors.Is(err, s3.ErrDenied) && tries < 5 && service.Sleep(ctx, 100*time.Millisecond); tries++ {
			text, err = set.get(ctx, client, s.have.ID)
		}
		if err != nil {
			found.failures[set] = s3Failure(err)
		} else {
			found.have[set] = text
		}
	}
	return found, ctx.Err()
}

// s3Client returns a client that signs with the reserved key, which it makes if Garage has none.
func (h *handler) s3Client(ctx context.Context, conn *connection.Connection) (s3.Client, error) {
	key, err := conn.Garage.ReservedKey(ctx)
	if err != nil {
		return s3.Client{}, err
	}
	return s3.Client{
		HTTP: h.Connections.HTTP, Endpoint: conn.S3.Direct, Region: conn.S3.Region,
		AccessKeyID: key.AccessKeyID, Secret: key.SecretAccessKey,
	}, nil
}

func s3Failure(err error) error { return fault.Waiting(reason.S3Unavailable, err.Error(), "") }
