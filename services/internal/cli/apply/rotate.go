package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// Rotation is one request for a key's new pair.
type Rotation struct {
	Key kube.Ref
	// RevokeNow also ends the overlap of every older pair.
	RevokeNow bool
	// Patience is how long to wait for the outcome. With 0, the request is only made.
	Patience time.Duration
}

// request is the values that a Rotation has given to a key's annotations. One that it has left alone is empty.
type request struct{ rotate, revoke string }

// Run makes the request, waits until it is served, and prints the outcome.
func (r Rotation) Run(ctx context.Context, client *kube.Client, out io.Writer) error {
	var asked request
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live, err := getKey(ctx, client, r.Key)
		if err != nil {
			return err
		}
		if asked, err = r.requestFor(live.Object, time.Now()); err != nil {
			return err
		}
		return live.Patch(ctx, asked.annotate)
	})
	if err != nil || r.Patience == 0 {
		return err
	}

	var key *v1beta1.GarageKey
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, r.Patience, true, func(context.Context) (bool, error) {
		live, err := getKey(ctx, client, r.Key)
		if err != nil {
			return false, err
		}
		key = live.Object
		return asked.servedBy(key), nil
	})
	if wait.Interrupted(err) && key != nil {
		return asked.unserved(key)
	}
	if err == nil {
		_, err = io.WriteString(out, asked.outcome(key))
	}
	return err
}

func (r Rotation) requestFor(key *v1beta1.GarageKey, now time.Time) (request, error) {
	value, whyNot := now.UTC().Format(time.RFC3339Nano), validate.WhyNotRotatable(key)
	followsSource := whyNot != "" && key.Spec.Rotation != nil
	switch {
	case key.DeletionTimestamp != nil:
		return request{}, fmt.Errorf("GarageKey %s is being deleted", r.Key)
	case key.Status.AccessKeyID == "":
		return request{}, fmt.Errorf("GarageKey %s has no pair yet; `pitcrew explain key %s` says why", r.Key, key.Name)
	case followsSource && r.RevokeNow:
		return request{revoke: value}, nil
	case whyNot != "":
		return request{}, fmt.Errorf("GarageKey %s cannot be given a new pair: %s", r.Key, whyNot)
	case r.RevokeNow:
		return request{rotate: value, revoke: value}, nil
	}
	return request{rotate: value}, nil
}

func (r request) annotate(key *v1beta1.GarageKey) {
	if r.rotate != "" {
		metav1.SetMetaDataAnnotation(&key.ObjectMeta, core.AnnotationRotate, r.rotate)
	}
	if r.revoke != "" {
		metav1.SetMetaDataAnnotation(&key.ObjectMeta, core.AnnotationRevokeOlderPairs, r.revoke)
	}
}

// servedBy rests on what a status promises: a replaced pair stays listed until Garage has deleted it.
func (r request) servedBy(key *v1beta1.GarageKey) bool {
	record := optional.OrZero(key.Status.Rotation)
	rotated := r.rotate == "" || record.Request == r.rotate
	revoked := r.revoke == "" || record.RevokeRequest == r.revoke && len(record.Retiring) == 0
	return rotated && revoked
}

// unserved says why a request has not been served in time.
func (r request) unserved(key *v1beta1.GarageKey) error {
	const stands = ". The request stands, and is served once it can be"
	why := "the adapter has not finished" + stands
	blocked := meta.FindStatusCondition(key.Status.Conditions, core.ConditionRotationBlocked)
	ready := meta.FindStatusCondition(key.Status.Conditions, status.Ready)
	switch {
	case cmp.Or(r.rotate, key.Annotations[core.AnnotationRotate]) != key.Annotations[core.AnnotationRotate],
		cmp.Or(r.revoke, key.Annotations[core.AnnotationRevokeOlderPairs]) != key.Annotations[core.AnnotationRevokeOlderPairs]:
		why = "someone else has changed the annotation that asks for it; if the key is kept in Git, make the request there"
	case blocked != nil:
		why = blocked.Message + stands
	case ready != nil && ready.Status != metav1.ConditionTrue:
		why = ready.Message + stands
	}
	if r.revoke != "" {
		return errors.New("older pairs may still work: " + why)
	}
	return errors.New("the key has not been rotated: " + why)
}

func (r request) outcome(key *v1beta1.GarageKey) string {
	text := fmt.Sprintf("Secret %s holds key %s.\n", key.Template().Name, key.Status.AccessKeyID)
	if r.rotate == "" {
		text += "That pair is imported. If it is the one that has leaked, put a new one in its source and run this again.\n"
	}
	retiring := optional.OrZero(key.Status.Rotation).Retiring
	for _, pair := range retiring {
		text += fmt.Sprintf("Key %s works until %s.\n", pair.AccessKeyID, pair.ExpiresAt.UTC().Format(time.RFC3339))
	}
	if len(retiring) == 0 {
		text += "Garage refuses every older pair.\n"
	}
	return text
}
