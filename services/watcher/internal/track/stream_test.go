package track

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
)

func TestNoCheckpointOffersAPositionBehindWhatIsPublished(t *testing.T) {
	resumed := func() *ledger {
		l := (&Session{Config: Config{Namespaces: []string{"busy", "quiet"}}}).
			newLedger(catalog.Descriptor{}, nil, "here")
		l.objects[kube.Ref{Namespace: "quiet", Name: "a"}] = record{Last: change.Last{ResourceVersion: "9"}, sequence: 1}
		l.objects[kube.Ref{Namespace: "busy", Name: "a"}] = record{Last: change.Last{ResourceVersion: "11"}, sequence: 3}
		l.objects[kube.Ref{Namespace: "busy", Name: "b"}] = record{Last: change.Last{ResourceVersion: "100"}, sequence: 4}
		l.resume(&pitcrewv1.Checkpoint{Source: "here",
			ResourceVersions: map[string]string{"busy": "10", "quiet": "10"}}, 2)
		return l
	}
	assert.Equal(t, "10", resumed().scopes["quiet"].resumable())
	for name, tc := range map[string]struct {
		steps []string
		want  string
	}{
		"before the replay":          {nil, ""},
		"partway":                    {[]string{"11"}, ""},
		"at its end":                 {[]string{"11", "100"}, "100"},
		"a list of an older cluster": {[]string{"", "7"}, "7"},
	} {
		l := resumed()
		for _, step := range tc.steps {
			l.advance("busy", step)
		}
		assert.Equal(t, tc.want, l.scopes["busy"].resumable(), name)
	}
}
