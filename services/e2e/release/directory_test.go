//go:build slow

package release

import (
	"crypto/rand"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

func TestTheUpDirectoryOfEachReleaseOpensWhole(t *testing.T) {
	for _, commit := range Commits() {
		t.Run(commit, func(t *testing.T) { openDirectoryOf(t, released(t, commit)) })
	}
}

func openDirectoryOf(t *testing.T, release Build) {
	const rights = "bucketPermissions: [{bucketRef: {name: photos}, read: true, write: true}"
	dir, ports := t.TempDir(), rig.PortBase(t)
	oldSubscriber, newSubscriber := release.subscriber(t), today(t).subscriber(t)
	// Garage keeps a small object in its metadata, and a large one in blocks.
	objects := map[string]string{"small": "hello", "large": strings.Repeat(rand.Text(), 1000)}

	t.Log("the release stores buckets, a key, objects, history and a subscriber's position")
	before := release.up(t, dir, ports)
	before.declare("GarageBucket", "photos", "")
	before.declare("GarageBucket", "photos", "quotas: {maxObjects: 10}")
	before.declare("GarageKey", "app", rights+"]")
	s3 := before.S3("app")
	for name, text := range objects {
		require.NoError(t, s3.Put("photos", name, text))
	}
	require.Equal(t, []string{"reset", "photos"}, before.consume(oldSubscriber, "photos"))
	before.declare("GarageBucket", "missed", "")
	bucketID, secrets, history := before.bucketID("photos"), before.secrets(), before.history("photos")
	require.Contains(t, secrets, "default/app/secret-access-key")
	require.Contains(t, before.Pitcrew("", "history", "bucket", "photos").OK(t), "BucketCreated")
	before.stop()

	t.Log("today's build opens the directory, and the shell and the S3 client from before go on working")
	after := today(t).up(t, dir, ports)
	for _, name := range []string{"KUBECONFIG", "NATS_URL", "PITCREW_URL", "S3_ENDPOINT", "GARAGE_ADMIN_TOKEN"} {
		assert.Equal(t, before.Var(name), after.Var(name), name)
	}
	// An edit makes today's adapter go over the old bucket and key before they are compared.
	after.declare("GarageBucket", "later", "")
	after.declare("GarageBucket", "photos", "quotas: {maxObjects: 20}")
	after.declare("GarageKey", "app", rights+", {bucketRef: {name: later}, write: true}]")
	assert.Equal(t, bucketID, after.bucketID("photos"))
	assert.NoError(t, s3.Put("later", "new", "text"))
	for name, text := range objects {
		stored, err := s3.Get("photos", name)
		require.NoError(t, err)
		assert.Equal(t, text, stored)
	}
	assert.Subset(t, after.secrets(), secrets)
	assert.Subset(t, after.history("photos"), history)

	t.Log("the subscriber resumes, both as it was built for the release and when it is built again")
	assert.Equal(t, []string{"missed", "later"}, after.consume(oldSubscriber, "later"))
	after.declare("GarageBucket", "last", "")
	assert.Equal(t, []string{"last"}, after.consume(newSubscriber, "last"))
}

// subscriber builds testdata/subscriber with this build's package feed, and returns the program's path.
func (b Build) subscriber(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "subscriber")
	require.NoError(t, b.Compile(rig.Root("services", "e2e", "release", "testdata", "subscriber", "main.go"), program))
	return program
}

// consume runs a subscriber until it has heard of a bucket, and returns what it has printed.
func (r running) consume(subscriber, bucket string) []string {
	return strings.Fields(rig.Run(r.t, exec.Command(subscriber, r.Var("NATS_URL"), bucket), "").OK(r.t))
}

// secrets returns every value of every Secret, by namespace, name and key.
func (r running) secrets() map[string]string {
	var list corev1.SecretList
	require.NoError(r.t, json.Unmarshal([]byte(r.Kubectl("get", "secrets", "-A", "-o", "json").OK(r.t)), &list))
	values := map[string]string{}
	for _, secret := range list.Items {
		for key, value := range secret.Data {
			values[secret.Namespace+"/"+secret.Name+"/"+key] = string(value)
		}
	}
	return values
}

// history returns the entries of a bucket's history, each in its wire form.
func (r running) history(bucket string) (entries []string) {
	var reply pitcrewv1.GetHistoryResponse
	printed := r.Pitcrew("", "history", "bucket", bucket, "-o", "json").OK(r.t)
	require.NoError(r.t, protojson.Unmarshal([]byte(printed), &reply))
	require.NotEmpty(r.t, reply.GetEntries())
	for _, entry := range reply.GetEntries() {
		wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(entry)
		require.NoError(r.t, err)
		entries = append(entries, string(wire))
	}
	return entries
}
