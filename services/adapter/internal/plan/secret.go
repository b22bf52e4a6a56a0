package plan

import (
	"fmt"
	"maps"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// Connection is what a key's Secret holds besides the credentials. An empty field is left out of the Secret.
type Connection struct{ Endpoint, Region, Bucket, WebsiteURL string }

// Secret returns a key's whole Secret.
func Secret(k *v1beta1.GarageKey, pair Pair, c Connection) *corev1.Secret {
	t := k.Template()
	data := map[string][]byte{}
	for key, value := range t.AdditionalData {
		data[key] = []byte(value)
	}
	put := func(wanted bool, key, value string) {
		if wanted && value != "" {
			data[key] = []byte(value)
		}
	}
	put(true, t.AccessKeyIDKey, pair.ID)
	put(true, t.SecretAccessKeyKey, pair.Secret)
	if endpoint, err := url.Parse(c.Endpoint); err == nil {
		put(*t.IncludeEndpoint, t.EndpointKey, c.Endpoint)
		put(*t.IncludeEndpoint, t.HostKey, endpoint.Host)
		put(*t.IncludeEndpoint, t.SchemeKey, endpoint.Scheme)
	}
	put(*t.IncludeRegion, t.RegionKey, c.Region)
	put(*t.IncludeBucketName, t.BucketNameKey, c.Bucket)
	put(*t.IncludeWebsiteURL, t.WebsiteURLKey, c.WebsiteURL)
	put(*t.IncludeCredentialsFile, t.CredentialsFileKey,
		fmt.Sprintf("[%s]\naws_access_key_id=%s\naws_secret_access_key=%s\n", t.CredentialsFileProfile,
			pair.ID, pair.Secret))

	secret := ownedSecret(k, t.Name, t.Labels)
	secret.Annotations, secret.Type, secret.Data = t.Annotations, t.Type, data
	secret.Labels[core.LabelKeySecretOwner] = string(k.UID)
	return secret
}

// SnapshotName names the Secret that keeps an imported pair, so that its source is needed only once.
// The key's name is shortened only if the suffix would not fit.
func SnapshotName(k *v1beta1.GarageKey) string {
	const suffix = "-import-snapshot"
	const room = validation.DNS1123SubdomainMaxLength - len(suffix)
	if len(k.Name) <= room {
		return k.Name + suffix
	}
	return topology.DNSLabel(k.Name, room) + suffix
}

// Snapshot returns the Secret that keeps an imported pair.
func Snapshot(k *v1beta1.GarageKey, pair Pair) *corev1.Secret {
	secret := ownedSecret(k, SnapshotName(k), map[string]string{core.LabelKeyImportSnapshot: "true"})
	secret.Immutable = new(true)
	secret.Data = map[string][]byte{
		v1beta1.DefaultAccessKeyIDKey: []byte(pair.ID), v1beta1.DefaultSecretAccessKeyKey: []byte(pair.Secret),
	}
	return secret
}

func ownedSecret(k *v1beta1.GarageKey, name string, extra map[string]string) *corev1.Secret {
	labels := map[string]string{}
	maps.Copy(labels, extra)
	labels[core.LabelAppManagedBy], labels[core.LabelKey] = core.ManagedBy, topology.LabelValue(k.Name)
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: k.Namespace, Name: name, Labels: labels,
		OwnerReferences: []metav1.OwnerReference{catalog.Key.OwnerReference(k)},
	}}
}

// MissingFromSecret says what a key's Secret template asks for that is not known about the cluster.
// It returns "" if all is known.
func MissingFromSecret(k *v1beta1.GarageKey, c Connection) string {
	t := k.Template()
	noEndpoint, noRegion := *t.IncludeEndpoint && c.Endpoint == "", *t.IncludeRegion && c.Region == ""
	switch {
	case noEndpoint && noRegion:
		return fmt.Sprintf("the Secret has no endpoint or region, since S3 was not found; "+
			"set spec.connectTo.s3Endpoint on GarageCluster %s", k.Cluster())
	case noEndpoint:
		return fmt.Sprintf(
			"the Secret has no endpoint, since S3 was not found; set spec.connectTo.s3Endpoint on GarageCluster %s",
			k.Cluster())
	case noRegion:
		return fmt.Sprintf(
			"the Secret has no region, since S3 did not answer; set spec.s3Api.region on GarageCluster %s", k.Cluster())
	}
	return ""
}
