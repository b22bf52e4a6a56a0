package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func (n *tenant) expectEntry(secret, entry, want string) {
	n.T.Helper()
	rig.Await(n.Space, kube.Secret, secret, func(c *assert.CollectT, s *corev1.Secret) {
		assert.Equal(c, want, string(s.Data[entry]))
	})
}

func TestATemplateReadsOnlySecretsThatOptIn(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.bucket("photos", "")
	n.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: repo}, stringData: {password: hunter2}}`)
	n.key("app", `%s, secretTemplate: {templates: {URL: '{{ .Bucket }}:{{ secret "repo" "password" }}'}}`, writesPhotos)
	assert.Contains(t, rig.Because(n.Space, catalog.Key, "app", "TemplateFailed"), core.LabelTemplateSource)
	assert.NotContains(t, rig.Get(n.Space, kube.Secret, "app").Data, "URL")

	n.Patch(kube.Secret.Type, "repo", `{metadata: {labels: {pitcrew.dev/template-source: "true"}}}`)
	n.expectEntry("app", "URL", "photos:hunter2")
	id := n.keyID("app")
	n.Patch(kube.Secret.Type, "repo", `{stringData: {password: changed}}`)
	n.expectEntry("app", "URL", "photos:changed")

	good := rig.Get(n.Space, kube.Secret, "app")
	n.Remove(kube.Secret.Type, "repo")
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, because("TemplateFailed"))
	n.Patch(catalog.Key.Type, "app", "{metadata: {annotations: {pitcrew.dev/rotate: once}}}")
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionRotationBlocked, because("TemplateFailed"))
	assertRefused(t, n.pitcrew("rotate", "app", "--revoke-now", "--wait=1s"), "older pairs may still work", "repo")
	assert.Equal(t, good.ResourceVersion, rig.Get(n.Space, kube.Secret, "app").ResourceVersion, "the last good Secret stays")
	assert.NoError(t, n.S3("app").Put("photos", "cat.jpg", "meow"))

	n.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: repo, labels: {pitcrew.dev/template-source: "true"}}, ` +
		`stringData: {password: back}}`)
	n.expectEntry("app", "URL", "photos:back")
	rig.Eventually(t, func(c *assert.CollectT) {
		keys := n.garage.Keys(c)
		require.Len(c, keys, 1, "the requests have stood")
		assert.NotEqual(c, id, keys[0].ID)
	})

	err := n.TryApply(`{kind: GarageKey, metadata: {name: bad}, spec: {clusterRef: {name: garage}, ` +
		`secretTemplate: {templates: {A: '{{ range 1000000000 }}x{{ end }}'}}}}`)
	assert.ErrorContains(t, err, "spec.secretTemplate.templates[A]")
}

func TestASecretSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	const offers = "keyPermissions: [{keyRef: {name: app}, read: true}]"
	n.key("app", "secretTemplate: {includeBucketName: true}")
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, because("BucketNameUnknown"))
	n.bucket("photos", offers)
	n.expectEntry("app", "bucket", "photos")
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, is(metav1.ConditionTrue))
	n.bucket("videos", offers)
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, because("BucketNameUnknown"))

	n.key("app", `secretTemplate: {usePublicEndpoint: true, templates: {ALL: '{{ join "," .Buckets }}'}}`)
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, saying("s3Api.publicEndpoint"))
	n.expectEntry("app", "ALL", "photos,videos")
	n.Patch(catalog.Cluster.Type, "garage", "{spec: {s3Api: {publicEndpoint: 'https://s3.example.com'}}}")
	n.expectEntry("app", "endpoint", "https://s3.example.com")
	n.expectEntry("app", "host", "s3.example.com")
	n.bucket("videos", "globalAlias: films, "+offers)
	n.expectEntry("app", "ALL", "films,photos")
}

func TestOthersMetadataStaysAndAFightIsNotKeptUp(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.key("app", "secretTemplate: {labels: {ours: a}, annotations: {ours: a}}")
	n.keyID("app")
	n.Patch(kube.Secret.Type, "app", "{metadata: {labels: {theirs: b}, annotations: {theirs: b}}, stringData: {extra: x}}")
	n.expectEvent("SecretEntryRemoved")
	n.key("app", "")
	n.keyID("app")
	secret := rig.Get(n.Space, kube.Secret, "app")
	assert.Equal(t, map[string]string{"theirs": "b"}, secret.Annotations)
	assert.Equal(t, "b", secret.Labels["theirs"])
	assert.NotContains(t, secret.Labels, "ours")

	rounds := 0
	stop := background(t, func(ctx context.Context) {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) { // A paced load, not a wait.
			live, _ := kube.Secret.Get(ctx, n.Kube, n.Ref("app"))
			if live != nil && live.Object.Data["extra"] == nil &&
				live.Patch(ctx, func(s *corev1.Secret) { s.Data["extra"] = []byte("x") }) == nil {
				rounds++
			}
		}
	})
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, because("SecretContested"))
	stop()
	assert.LessOrEqual(t, rounds, 15)
	n.rotate("app", "--revoke-now") // A fight does not hold up the answer to a leak.
}

func TestAnExpiredKeyIsNotReadyAnywhere(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.pair()
	expiresIn := func(d time.Duration) {
		n.key("app", "expiresAt: %q, %s", time.Now().Add(d).UTC().Format(time.RFC3339), writesPhotos)
	}
	expiresIn(72 * time.Hour)
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionExpiring, because("KeyExpiresSoon"))
	n.expectEvent("KeyExpiresSoon")
	assert.NotNil(t, n.garage.Key(t, n.rotate("app").Status.AccessKeyID).Expiration, "a rotation does not extend a key's life")

	expiresIn(2 * time.Second)
	rig.Because(n.Space, catalog.Key, "app", "KeyExpired")
	_, err := n.S3("app").Get("photos", "cat.jpg")
	assert.True(t, rig.Denied(err), err)
	rig.Eventually(t, func(c *assert.CollectT) {
		status := n.pitcrew("status")
		assert.Equal(c, 1, status.Code)
		assert.Contains(c, status.Stdout, "KeyExpired")
		for row := range strings.Lines(n.pitcrew("access", "key", "app").Stdout) {
			assert.Regexp(c, `^BUCKET|\(expired\) +none`, row)
		}
	})

	n.key("app", "neverExpires: true, %s", writesPhotos)
	rig.Await(n.Space, catalog.Key, "app", func(c *assert.CollectT, k *v1beta1.GarageKey) {
		assert.Equal(c, core.PhaseReady, k.Status.Phase)
		assert.True(c, lacks(k.Status.Conditions, core.ConditionExpiring))
	})
	assert.NoError(t, n.S3("app").Put("photos", "cat.jpg", "meow"))
}
