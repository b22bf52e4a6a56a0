package rig

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// S3 is a stock S3 client that does not retry.
type S3 struct{ *minio.Client }

// NewS3 returns a client that is configured only by the data of a key's Secret.
func NewS3(t require.TestingT, secret map[string][]byte) S3 {
	endpoint, err := url.Parse(string(secret["endpoint"]))
	require.NoError(t, err)
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(string(secret["access-key-id"]), string(secret["secret-access-key"]), ""),
		Region: string(secret["region"]), BucketLookup: minio.BucketLookupPath, MaxRetries: 1,
	})
	require.NoError(t, err)
	return S3{client}
}

// S3 returns a client for the key whose Secret has that name.
func (s *Space) S3(secret string) S3 {
	s.T.Helper()
	return NewS3(s.T, Get(s, kube.Secret, secret).Data)
}

// Put stores text as an object.
func (s S3) Put(bucket, object, text string) error {
	body := strings.NewReader(text)
	_, err := s.PutObject(context.Background(), bucket, object, body, body.Size(), minio.PutObjectOptions{})
	return err
}

// Get returns an object's text.
func (s S3) Get(bucket, object string) (string, error) {
	body, err := s.GetObject(context.Background(), bucket, object, minio.GetObjectOptions{})
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

// Delete removes an object, which takes the right to write.
func (s S3) Delete(bucket, object string) error {
	return s.RemoveObject(context.Background(), bucket, object, minio.RemoveObjectOptions{})
}

// Denied reports whether Garage refused a request with 403. Use it on requests without a body:
// Garage hangs up on a refused upload, so that its sender may see a broken pipe and no reply.
func Denied(err error) bool { return minio.ToErrorResponse(err).StatusCode == http.StatusForbidden }
