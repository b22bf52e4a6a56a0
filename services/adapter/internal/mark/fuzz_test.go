package mark

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// A mark belongs to one GarageBucket in one namespace, and counts only on the reserved key.
func FuzzMark(f *testing.F) {
	f.Add("a", "b", "a", "b", "GKtenant")
	f.Add("a", "b", "a", "b2", "")
	f.Add("a-b", "c", "a", "b-c", KeyName)
	f.Add("a", "b", "b", "a", KeyIDs[1])
	f.Fuzz(func(t *testing.T, namespace, name, otherNamespace, otherName, keyID string) {
		own, other := kube.Ref{Namespace: namespace, Name: name}, kube.Ref{Namespace: otherNamespace, Name: otherName}
		alias := string(New(own))
		require.Regexp(t, `^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`, alias, "Garage must accept it as a bucket name")

		bucket := &garage.ListedBucket{LocalAliases: []garage.LocalAlias{{AccessKeyID: KeyIDs[0], Alias: alias}}}
		require.Len(t, On(bucket), 1)
		require.True(t, Stored(bucket).MarkedBy(own))
		require.Equal(t, own == other, Stored(bucket).MarkedBy(other))
		require.Equal(t, namespace == otherNamespace, Stored(bucket).MarkedFrom(otherNamespace))

		bucket.LocalAliases[0].AccessKeyID = keyID
		reserved := slices.Contains(KeyIDs, keyID)
		require.Equal(t, reserved, len(On(bucket)) > 0)
		require.Equal(t, reserved, Stored(bucket).MarkedBy(own))
		require.Equal(t, reserved, Stored(bucket).MarkedFrom(namespace))
	})
}
