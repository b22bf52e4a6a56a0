package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// swapDatabase restarts Garage on the database in a directory, or on an empty one if there is none.
// It returns the directory that holds the database that Garage had.
func swapDatabase(t *testing.T, g *rig.Garage, from string) (aside string) {
	move := func(from, to string) {
		paths, err := filepath.Glob(filepath.Join(from, "db.*"))
		require.NoError(t, err)
		for _, path := range paths {
			require.NoError(t, os.Rename(path, filepath.Join(to, filepath.Base(path))))
		}
	}
	g.Stop()
	metadata, aside := g.Path("data", "garage", "metadata"), t.TempDir()
	move(metadata, aside)
	move(from, metadata)
	g.Start(t)
	return aside
}

func TestAGarageWithNoneOfOurBucketsIsLeftAlone(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	id, keyID := n.pair()
	n.bucket("unwanted", "")
	n.key("leaked", "")
	n.bucketID("unwanted")
	n.keyID("leaked")
	require.NoError(t, n.S3("app").Put("photos", "cat.jpg", "meow"))

	own := swapDatabase(t, n.garage, t.TempDir())
	assert.Contains(t, rig.Because(n.Space, catalog.Bucket, "photos", "AllBucketsMissing"), "another database engine")
	rig.Because(n.Space, catalog.Key, "app", "AllBucketsMissing")
	rig.Because(n.Space, catalog.Key, "leaked", "AllBucketsMissing")
	n.bucket("new", "")
	n.Delete(catalog.Bucket.Type, "unwanted")
	n.Delete(catalog.Key.Type, "leaked")
	rig.Because(n.Space, catalog.Bucket, "new", "AllBucketsMissing")
	waitsToBeDeleted := func(c metav1.Condition) bool { return strings.Contains(c.Message, "Retain") }
	rig.Condition(n.Space, catalog.Bucket, "unwanted", "Ready", waitsToBeDeleted)
	rig.Condition(n.Space, catalog.Key, "leaked", "Ready", waitsToBeDeleted)
	assert.Empty(t, n.garage.Buckets(t))
	assert.Empty(t, n.garage.Keys(t))

	swapDatabase(t, n.garage, own)
	n.Gone(catalog.Bucket.Type, "unwanted")
	n.Gone(catalog.Key.Type, "leaked")
	n.bucketID("new")
	assert.Equal(t, id, n.bucketID("photos"))
	assert.True(t, lacks(rig.Get(n.Space, catalog.Bucket, "photos").Status.Conditions, core.ConditionBucketLost))
	assert.EqualValues(t, 1, n.garage.Bucket(t, id).Objects)
	assert.Len(t, n.garage.Buckets(t), 2)
	assert.Len(t, n.garage.Keys(t), 1)

	// This time the Garage really is new.
	swapDatabase(t, n.garage, t.TempDir())
	message := rig.Because(n.Space, catalog.Bucket, "photos", "AllBucketsMissing")
	annotation := regexp.MustCompile(`(pitcrew\.dev/\S+)=(\S+)`).FindStringSubmatch(message)
	require.NotNil(t, annotation, message)
	n.Patch(catalog.Cluster.Type, "garage", fmt.Sprintf(`{metadata: {annotations: {%q: %q}}}`, annotation[1], annotation[2]))
	rig.Condition(n.Space, catalog.Bucket, "photos", core.ConditionBucketLost, is(metav1.ConditionTrue))
	n.expectRights(n.bucketID("photos"), keyID, readWrite)
}
