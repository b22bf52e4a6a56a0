//go:build cluster

package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	bucket = "backups"
	// objectSize is above the 3 KiB up to which Garage keeps an object in its metadata.
	objectSize = 8 << 10
)

// store is a bucket, with the checksum of every object that Garage has acknowledged.
type store struct {
	site       *site
	id, secret string
	client     *minio.Client

	mu   sync.Mutex
	sums [][sha256.Size]byte
}

// fill makes a bucket and a key in a cluster, and writes objects through its Service.
func (s *site) fill(cluster string, objects int) *store {
	s.T.Helper()
	var (
		key  struct{ AccessKeyID, SecretAccessKey string }
		made struct{ ID string }
	)
	pod := s.pods(cluster)[0].Name
	s.admin(s.T, pod, "CreateKey", `{}`, &key)
	s.admin(s.T, pod, "CreateBucket", `{"globalAlias": "`+bucket+`"}`, &made)
	s.admin(s.T, pod, "AllowBucketKey",
		fmt.Sprintf(`{"bucketId": %q, "accessKeyId": %q, "permissions": {"read": true, "write": true}}`, made.ID,
			key.AccessKeyID), nil)
	st := &store{site: s, id: key.AccessKeyID, secret: key.SecretAccessKey}
	st.via(s, cluster)
	for range objects {
		require.NoError(s.T, st.write())
	}
	return st
}

// via sends requests to a Service from now on, once each of the Pods of the cluster of that name knows the key.
func (st *store) via(s *site, service string) *store {
	s.T.Helper()
	for _, pod := range s.pods(service) {
		if topology.Serving(pod) {
			st.reach(pod.Status.PodIP)
		}
	}
	st.reach(fmt.Sprintf("%s.%s.svc.%s", service, s.Name, nodes.Domain))
	return st
}

// reach makes a client that never retries, and that opens a connection for each request, so that it tries every Pod.
func (st *store) reach(host string) {
	var err error
	st.client, err = minio.New(host+":3900", &minio.Options{
		Creds: credentials.NewStaticV4(st.id, st.secret, ""), Region: "garage", BucketLookup: minio.BucketLookupPath,
		MaxRetries: 1, Transport: &http.Transport{DisableKeepAlives: true},
	})
	require.NoError(st.site.T, err)
	rig.Eventually(st.site.T, func(c *assert.CollectT) {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		exists, err := st.client.BucketExists(ctx, bucket)
		assert.True(c, exists, "%s: %v", host, err)
	})
}

func (st *store) count() int {
	st.mu.Lock()
	defer st.mu.Unlock()
	return len(st.sums)
}

// write adds an object. Only one goroutine may write at a time.
func (st *store) write() error {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	data := make([]byte, objectSize)
	rand.Read(data)
	if _, err := st.client.PutObject(ctx, bucket, fmt.Sprint(st.count()), bytes.NewReader(data), objectSize,
		minio.PutObjectOptions{}); err != nil {
		return err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.sums = append(st.sums, sha256.Sum256(data))
	return nil
}

func (st *store) read(i int) error {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	body, _, _, err := minio.Core{Client: st.client}.GetObject(ctx, bucket, fmt.Sprint(i), minio.GetObjectOptions{})
	if err != nil {
		return fmt.Errorf("object %d: %w", i, err)
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	st.mu.Lock()
	defer st.mu.Unlock()
	if err != nil || sha256.Sum256(data) != st.sums[i] {
		return fmt.Errorf("object %d came back as %d other bytes (%w)", i, len(data), err)
	}
	return nil
}

// verify reads every object once.
func (st *store) verify() {
	st.site.T.Helper()
	var reads errgroup.Group
	reads.SetLimit(4)
	for i := range st.count() {
		reads.Go(func() error { return st.read(i) })
	}
	require.NoError(st.site.T, reads.Wait())
}

// load sends a request every 100 ms until the function that it returns is called, which fails the test if any failed.
func (st *store) load(request func(i int) error) (stop func()) {
	var (
		stopped  atomic.Bool
		running  sync.WaitGroup
		failures []string
		sent     int
	)
	running.Go(func() {
		for pace := time.Tick(100 * time.Millisecond); !stopped.Load(); sent++ {
			if err := request(sent); err != nil {
				failures = append(failures, fmt.Sprintf("at %.1fs: %v", time.Since(st.site.began).Seconds(), err))
			}
			<-pace
		}
	})
	st.site.T.Cleanup(func() { stopped.Store(true); running.Wait() })
	return func() {
		st.site.T.Helper()
		stopped.Store(true)
		running.Wait()
		assert.Empty(st.site.T, failures[:min(10, len(failures))], "%d of %d requests failed", len(failures), sent)
		assert.Greater(st.site.T, sent, 5)
	}
}

func (st *store) keepReading() (stop func()) {
	return st.load(func(i int) error { return st.read(i % st.count()) })
}

func (st *store) keepWriting() (stop func()) { return st.load(func(int) error { return st.write() }) }

// loseDisk puts an empty directory behind a claim. A Pod that is running keeps the old one.
func (s *site) loseDisk(claim string) {
	dir := s.world.VolumeDir(rig.Get(s.Space, kube.Claim, claim))
	require.NoError(s.T, os.Rename(dir, filepath.Join(s.T.TempDir(), "lost")))
	require.NoError(s.T, os.Mkdir(dir, 0o777))
	require.NoError(s.T, os.Chmod(dir, 0o777)) // The umask would keep out a Pod that does not run as root.
}

var blockFile = regexp.MustCompile(`^[0-9a-f]{64}(\.zst)?$`)

// blocksOn counts the blocks in the directory behind a claim.
func (s *site) blocksOn(claim string) int {
	return blocksIn(s.T, s.world.VolumeDir(rig.Get(s.Space, kube.Claim, claim)))
}

func blocksIn(t require.TestingT, dir string) (blocks int) {
	require.NoError(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && blockFile.MatchString(entry.Name()) {
			blocks++
		}
		return err
	}))
	return blocks
}
