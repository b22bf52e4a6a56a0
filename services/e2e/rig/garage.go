package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/adapter"
	"github.com/pitcrew/pitcrew/services/internal/install"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/local/up"
)

// Garage is one real Garage node with a layout.
type Garage struct {
	*stack.Stack
	Process *stack.Child
	nodeIDs []string
}

// NewGarage starts a Garage for one test. That takes a fraction of a second.
func NewGarage(t testing.TB) *Garage {
	t.Helper()
	s, err := stack.Open(t.TempDir(), PortBase(t))
	require.NoError(t, err)
	s.Programs = Programs(t)
	g := &Garage{Stack: s}
	t.Cleanup(func() {
		g.Stop()
		require.NoError(t, s.Close())
	})
	g.Start(t)
	return g
}

// Start starts the node, with whatever data it had.
func (g *Garage) Start(t testing.TB) {
	t.Helper()
	var err error
	g.Process, err = g.StartGarage(context.Background())
	require.NoError(t, err)
	g.nodeIDs, err = adapter.Prepare(context.Background(), g.URL(stack.PortGarageAdmin), g.GarageAdminToken(), true)
	require.NoError(t, err)
}

// Stop kills the node.
func (g *Garage) Stop() {
	if g.Process != nil {
		g.Process.Kill()
	}
}

// Handle returns the settings of a management handle for this Garage: its endpoints, secrets and node ids.
func (g *Garage) Handle() install.Handle {
	handle := up.LocalHandle(g.Stack)
	handle.NodeIDs = g.nodeIDs
	return handle
}

// Try calls the Admin API directly, not through Pitcrew. It sends a POST if there is a body, and otherwise a GET.
// If the call succeeds and reply is not nil, the answer is decoded into reply.
func (g *Garage) Try(t require.TestingT, call, body string, reply any) (code int, text string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, g.URL(stack.PortGarageAdmin)+"/v2/"+call, bytes.NewBufferString(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+g.GarageAdminToken())
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if reply != nil && response.StatusCode == http.StatusOK {
		require.NoError(t, json.Unmarshal(data, reply))
	}
	return response.StatusCode, string(data)
}

// Call is [Garage.Try] for a call that must succeed.
func (g *Garage) Call(t require.TestingT, call, body string, reply any) {
	code, text := g.Try(t, call, body, reply)
	require.Equal(t, http.StatusOK, code, "%s: %s", call, text)
}

// Rights are a key's rights on a bucket.
type Rights struct{ Read, Write, Owner bool }

// Bucket is a bucket as ListBuckets or GetBucketInfo returns it.
type Bucket struct {
	ID            string
	GlobalAliases []string
	LocalAliases  []struct{ AccessKeyID, Alias string }
	WebsiteAccess bool
	WebsiteConfig *struct{ IndexDocument, ErrorDocument string }
	Quotas        struct{ MaxSize, MaxObjects *int64 }
	Keys          []struct {
		AccessKeyID string
		Permissions Rights
	}
	Objects, UnfinishedMultipartUploads int64
}

// RightsOf returns a key's rights as the bucket's record has them.
func (b Bucket) RightsOf(accessKeyID string) Rights {
	for _, key := range b.Keys {
		if key.AccessKeyID == accessKeyID {
			return key.Permissions
		}
	}
	return Rights{}
}

// Key is a key as ListKeys or GetKeyInfo returns it. ListKeys sets ID, and GetKeyInfo sets AccessKeyID.
type Key struct {
	ID, AccessKeyID, SecretAccessKey, Name string
	Expiration                             *string
	Permissions                            struct{ CreateBucket bool }
	Buckets                                []struct {
		ID          string
		Permissions Rights
	}
}

// RightsOn returns the rights on a bucket as the key's record has them.
// S3 enforces this record, which Garage writes after the bucket's.
func (k Key) RightsOn(bucketID string) Rights {
	for _, bucket := range k.Buckets {
		if bucket.ID == bucketID {
			return bucket.Permissions
		}
	}
	return Rights{}
}

// Bucket reads a bucket that must exist.
func (g *Garage) Bucket(t require.TestingT, id string) (bucket Bucket) {
	g.Call(t, "GetBucketInfo?id="+id, "", &bucket)
	return bucket
}

// Buckets lists all buckets.
func (g *Garage) Buckets(t require.TestingT) (buckets []Bucket) {
	g.Call(t, "ListBuckets", "", &buckets)
	return buckets
}

// Key reads a key that must exist, with its secret.
func (g *Garage) Key(t require.TestingT, id string) (key Key) {
	g.Call(t, "GetKeyInfo?showSecretKey=true&id="+id, "", &key)
	return key
}

// Keys lists all keys but the adapter's own.
func (g *Garage) Keys(t require.TestingT) (keys []Key) {
	g.Call(t, "ListKeys", "", &keys)
	return slices.DeleteFunc(keys, func(k Key) bool { return k.Name == "pitcrew" })
}
