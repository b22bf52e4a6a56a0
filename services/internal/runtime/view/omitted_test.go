package view

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// withOmitted returns a view that has read a snapshot with one omitted Secret in each of the namespaces.
func withOmitted(ctx context.Context, read Reader, namespaces ...string) (*View, *Table[corev1.SecretType]) {
	v := newView()
	v.ReadOmittedWith(read)
	table := Of(v, kube.Secret, func(s *corev1.Secret) corev1.SecretType { return s.Type })
	send := func(event feed.Event) { v.handle(ctx, feed.Changes, []string{kube.Secret.Kind}, event) }
	for _, namespace := range namespaces {
		send(feed.Event{Type: feed.Snapshot, Change: &pitcrewv1.Change{
			Kind: kube.Secret.Kind, Namespace: namespace, Name: "a", Uid: "1", ResourceVersion: "5", ObjectOmitted: true,
		}})
	}
	send(feed.Event{Type: feed.Checkpointed, Checkpoint: &pitcrewv1.Checkpoint{
		Kind: kube.Secret.Kind, Health: pitcrewv1.WatchHealth_WATCH_HEALTH_CURRENT, Time: timestamppb.Now(),
	}})
	send(feed.Event{Type: feed.Synced})
	return v, table
}

func liveSecret(ref kube.Ref) []byte {
	return fmt.Appendf(nil, `{"metadata": {"namespace": %q, "name": "a", "uid": "1", "resourceVersion": "7"}, "type": "live"}`,
		ref.Namespace)
}

func TestAViewIsReadyOnceItHasReadWhatTheFeedLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := 2
		v, table := withOmitted(t.Context(), func(_ context.Context, _ kube.Type, ref kube.Ref) ([]byte, error) {
			if failures--; failures >= 0 {
				return nil, errors.New("the API server is down")
			}
			return liveSecret(ref), nil
		}, "ours")
		assert.ErrorContains(t, v.Ready(), "are being read")
		assert.NoError(t, v.Wait(t.Context()))
		ref := kube.Ref{Namespace: "ours", Name: "a"}
		assert.EqualValues(t, "live", table.Get(ref).Facts)

		table.Fill(t.Context(), &metav1.ObjectMeta{Namespace: "ours", Name: "a", UID: "1", ResourceVersion: "6"}, "older")
		assert.EqualValues(t, "live", table.Get(ref).Facts, "a slower read of an earlier state is ignored")
	})
}

func TestOneNamespacesReadsHoldUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, table := withOmitted(t.Context(), func(ctx context.Context, _ kube.Type, ref kube.Ref) ([]byte, error) {
			if ref.Namespace == "slow" {
				<-ctx.Done()
			}
			return liveSecret(ref), ctx.Err()
		}, "slow", "ours")
		synctest.Wait()
		assert.EqualValues(t, "live", table.Get(kube.Ref{Namespace: "ours", Name: "a"}).Facts)
		time.Sleep(readPatience)
		assert.NoError(t, v.Ready())
	})
}
