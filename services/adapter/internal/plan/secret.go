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
	"github.com/pitcrew/pitcrew/services/api/keytemplate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Content is what a key's Secret can hold besides the pair. An empty field is not known, and is left out of the Secret.
type Content struct {
	Endpoint, PublicEndpoint, Region string
	// Bucket and WebsiteURL are about the key's one bucket. Buckets names all of them.
	Bucket, WebsiteURL string
	Buckets            []string
	// Sources holds what the templates read from other Secrets.
	Sources map[keytemplate.Source]string
}

func (c Content) endpointFor(t v1beta1.SecretTemplate) string {
	if t.UsePublicEndpoint {
		return c.PublicEndpoint
	}
	return c.Endpoint
}

// Secret returns a key's Secret. If a template fails, the Secret lacks its entry, and the fault says why.
func Secret(k *v1beta1.GarageKey, pair Pair, c Content) (*corev1.Secret, *fault.Fault) {
	t := k.Template()
	rendered, failure := renderTemplates(t, pair, c)
	data := map[string][]byte{}
	for _, entries := range []map[string]string{t.AdditionalData, rendered, usualEntries(t, pair, c)} {
		for key, value := range entries {
			data[key] = []byte(value)
		}
	}
	secret := ownedSecret(k, t.Name, t.Labels)
	secret.Annotations, secret.Type, secret.Data = t.Annotations, t.Type, data
	secret.Labels[core.LabelKeySecretOwner] = string(k.UID)
	if failure != nil {
		return secret, fault.Waiting(reason.TemplateFailed, failure.Error(), "")
	}
	return secret, nil
}

func renderTemplates(t v1beta1.SecretTemplate, pair Pair, c Content) (map[string]string, error) {
	set, err := keytemplate.Parse(keytemplate.Of(t))
	if err != nil {
		return nil, err
	}
	return set.Render(keytemplate.Values{
		AccessKeyID: pair.ID, SecretAccessKey: pair.Secret,
		Endpoint: c.endpointFor(t), PublicEndpoint: c.PublicEndpoint, Region: c.Region,
		Bucket: c.Bucket, Buckets: c.Buckets, Sources: c.Sources,
	})
}

func usualEntries(t v1beta1.SecretTemplate, pair Pair, c Content) map[string]string {
	entries := map[string]string{}
	put := func(wanted bool, key, value string) {
		if wanted && value != "" {
			entries[key] = value
		}
	}
	put(true, t.AccessKeyIDKey, pair.ID)
	put(true, t.SecretAccessKeyKey, pair.Secret)
	if endpoint, err := url.Parse(c.endpointFor(t)); err == nil {
		put(*t.IncludeEndpoint, t.EndpointKey, c.endpointFor(t))
		put(*t.IncludeEndpoint, t.HostKey, endpoint.Host)
		put(*t.IncludeEndpoint, t.SchemeKey, endpoint.Scheme)
	}
	put(*t.IncludeRegion, t.RegionKey, c.Region)
	put(*t.IncludeBucketName, t.BucketNameKey, c.Bucket)
	put(*t.IncludeWebsiteURL, t.WebsiteURLKey, c.WebsiteURL)
	put(*t.IncludeCredentialsFile, t.CredentialsFileKey,
		fmt.Sprintf("[%s]\naws_access_key_id=%s\naws_secret_access_key=%s\n", t.CredentialsFileProfile,
			pair.ID, pair.Secret))
	return entries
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

// MissingFromSecret says which of the usual entries a key's Secret lacks although its template asks for them, or returns nil.
func MissingFromSecret(k *v1beta1.GarageKey, c Content) *fault.Fault {
	t := k.Template()
	onCluster := func(field string) string { return fmt.Sprintf("set %s on GarageCluster %s", field, k.Cluster()) }
	noEndpoint, noRegion := *t.IncludeEndpoint && c.endpointFor(t) == "", *t.IncludeRegion && c.Region == ""
	switch {
	case noEndpoint && t.UsePublicEndpoint:
		return fault.Waiting(reason.EndpointUnknown, "the Secret has no endpoint, since the cluster has no public address",
			onCluster("spec.s3Api.publicEndpoint"))
	case noEndpoint && noRegion:
		return fault.Waiting(reason.EndpointUnknown, "the Secret has no endpoint or region, since S3 was not found",
			onCluster("spec.connectTo.s3Endpoint"))
	case noEndpoint:
		return fault.Waiting(reason.EndpointUnknown, "the Secret has no endpoint, since S3 was not found",
			onCluster("spec.connectTo.s3Endpoint"))
	case noRegion:
		return fault.Waiting(reason.EndpointUnknown, "the Secret has no region, since S3 did not answer",
			onCluster("spec.s3Api.region"))
	case *t.IncludeBucketName && c.Bucket == "":
		return fault.Waiting(reason.BucketNameUnknown, "the Secret has no bucket name, since the key does not have exactly one bucket",
			"give it one, or use a template with .Buckets")
	case *t.IncludeWebsiteURL && c.WebsiteURL == "":
		return fault.Waiting(reason.WebsiteURLUnknown, "the Secret has no website URL",
			"name one bucket, by bucketRef, and turn its website on; on a handle, also state spec.webApi.rootDomain")
	}
	return nil
}
