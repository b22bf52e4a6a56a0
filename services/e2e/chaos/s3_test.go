//go:build chaos

package chaos

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7/pkg/signer"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

type credentials struct{ id, secret string }

// client keeps no connection that would count as a service's goroutine for long.
var client = &http.Client{Timeout: rig.Patience, Transport: &http.Transport{MaxIdleConnsPerHost: 1}}

// s3 sends one signed request. A stock client will not do: it refuses a bucket's id as a name, and retries.
// The status is zero if there was no answer.
func (r *run) s3(ctx context.Context, as credentials, method, path, body string) (status int, reply string) {
	request, err := http.NewRequestWithContext(ctx, method, r.garage.URL(stack.PortS3)+"/"+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
	return send(signer.SignV4(*request, as.id, as.secret, "", stack.Region))
}

func send(request *http.Request) (status int, reply string) {
	response, err := client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(data)
}

// try uses one right on a bucket, given by name or id, in a way that changes nothing.
func (r *run) try(ctx context.Context, as credentials, bucket string, right rights) (allowed, answered bool) {
	method, path := http.MethodGet, bucket+"/absent"
	switch right {
	case write:
		method = http.MethodDelete
	case owner:
		path = bucket + "?website"
	}
	status, reply := r.s3(ctx, as, method, path, "")
	allowed = status/100 == 2 || status == http.StatusNotFound && strings.Contains(reply, "<Code>NoSuchKey</Code>")
	return allowed, allowed || status == http.StatusForbidden || status == http.StatusNotFound
}
