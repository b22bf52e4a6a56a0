//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/cors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// uploadScript puts an object as a page's script would, and gives "blocked" or the status and whether it saw the ETag.
const uploadScript = `(() => {
  const request = new XMLHttpRequest();
  request.open("PUT", %q, false);
  request.setRequestHeader(%q, "image/png");
  try { request.send("meow"); } catch { return "blocked"; }
  return request.status + (request.getResponseHeader("ETag") ? " with ETag" : "");
})()`

func TestToolsChromiumUploadsAcrossOrigins(t *testing.T) {
	n, b := newTenant(t), newBrowser(t)
	site := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!doctype html><title>Upload</title>")
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	first, second, stranger := site(), site(), site()
	n.key("app", "allBuckets: {read: true, write: true, owner: true}")
	n.keyID("app")
	s3 := n.S3("app")
	upload := func(origin, bucket, header string) string {
		signed, err := s3.PresignHeader(t.Context(), http.MethodPut, bucket, "cat.png", time.Hour, nil,
			http.Header{header: {"image/png"}})
		require.NoError(t, err)
		b.open(origin)
		return b.evaluate(t, fmt.Sprintf(uploadScript, signed.String(), header))
	}

	for _, tc := range []struct {
		bucket           string
		origins, allowed []string
		sent             string
	}{
		{"two-origins", []string{first, second}, []string{"*"}, "Content-Type"},
		{"final-slash", []string{second + "/"}, []string{"*"}, "Content-Type"},
		{"capitals", []string{second}, []string{"Content-Type"}, "Content-Type"},
		{"pattern", []string{second}, []string{"x-amz-*"}, "X-Amz-Meta-Kind"},
	} {
		// The rule as it is written, which is what the first release left in Garage, does not work.
		n.bucket(tc.bucket, "")
		n.expectRights(n.bucketID(tc.bucket), n.keyID("app"), rig.Rights{Read: true, Write: true, Owner: true})
		require.NoError(t, s3.SetBucketCors(t.Context(), tc.bucket, cors.NewConfig([]cors.Rule{{
			AllowedOrigin: tc.origins, AllowedMethod: []string{"PUT"}, AllowedHeader: tc.allowed,
		}})))
		assert.Equal(t, "blocked", upload(second, tc.bucket, tc.sent), tc.bucket)

		n.bucket(tc.bucket, `cors: {rules: [{allowedOrigins: ["%s"], allowedMethods: [PUT], allowedHeaders: ["%s"],
          exposeHeaders: [ETag]}]}`, strings.Join(tc.origins, `", "`), tc.allowed[0])
		rig.Condition(n.Space, catalog.Bucket, tc.bucket, core.ConditionCORSConfigured, is(metav1.ConditionTrue))
		assert.Equal(t, "blocked", upload(stranger, tc.bucket, tc.sent), tc.bucket)
		assert.Equal(t, "200 with ETag", upload(second, tc.bucket, tc.sent), tc.bucket)
		stored, err := s3.Get(tc.bucket, "cat.png")
		require.NoError(t, err)
		assert.Equal(t, "meow", stored)
	}
	assert.Equal(t, "200 with ETag", upload(first, "two-origins", "Content-Type"))
	assert.Equal(t, "blocked", upload(second, "capitals", "X-Amz-Meta-Kind"), "a header that the rule does not name")
}
