package v1beta1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// GarageKey is an S3 access key in a Garage, and the Secret that holds it.
//
// +kubebuilder:storageversion
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=".spec.clusterRef.name"
// +kubebuilder:printcolumn:name=KeyID,type=string,JSONPath=".status.keyId"
// +kubebuilder:printcolumn:name=AccessKeyID,type=string,JSONPath=".status.accessKeyId"
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name=ClusterWide,type=boolean,JSONPath=".status.clusterWide"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:shortName=gk,categories=garage
// +kubebuilder:subresource:status
// +kubebuilder:object:root=true
type GarageKey struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec GarageKeySpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	Status GarageKeyStatus `json:"status,omitzero"`
}

// GetConditions returns the conditions in the status.
func (k *GarageKey) GetConditions() []metav1.Condition { return k.Status.Conditions }

// GarageKeyList is a list of GarageKey objects.
// +kubebuilder:object:root=true
type GarageKeyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	// +required
	Items []GarageKey `json:"items"`
}

// GarageKeySpec is the wanted state of a key.
// +kubebuilder:validation:XValidation:rule=`has(self.importKey) == has(oldSelf.importKey) && (!has(self.importKey) || self.importKey == oldSelf.importKey)`,message="a key pair cannot be swapped; keep importKey as it was, or create another GarageKey",fieldPath=".importKey"
type GarageKeySpec struct {
	// +required
	// +kubebuilder:validation:XValidation:rule=`self.name == oldSelf.name && (has(self.__namespace__) ? self.__namespace__ : "") == (has(oldSelf.__namespace__) ? oldSelf.__namespace__ : "")`,message="an object cannot move to another cluster; keep clusterRef as it was, or create another object"
	ClusterRef core.ClusterReference `json:"clusterRef"`
	// The key's name in Garage. Defaults to the object's name.
	Name           string          `json:"name,omitempty"`
	ImportKey      *ImportKey      `json:"importKey,omitempty"`
	SecretTemplate *SecretTemplate `json:"secretTemplate,omitempty"`
	// Rights on buckets, which add to those that the buckets declare.
	// +kubebuilder:validation:MaxItems=100
	BucketPermissions []BucketPermission `json:"bucketPermissions,omitempty"`
	// Access to every bucket in Garage, including those with no GarageBucket.
	AllBuckets  *Access         `json:"allBuckets,omitempty"`
	Permissions *KeyPermissions `json:"permissions,omitempty"`
	Rotation    *Rotation       `json:"rotation,omitempty"`
	// When Garage stops accepting the key.
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
	// Adopts the existing key with this ID, and reads its secret from Garage. Only for a key in its cluster's namespace.
	KeyID string `json:"keyId,omitempty"`
	// Clears an expiry set earlier.
	NeverExpires bool `json:"neverExpires,omitempty"`
	// Delete, the default, removes the key from Garage. Retain leaves it.
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// DisplayName returns the key's wanted name in Garage.
func (k *GarageKey) DisplayName() string { return cmp.Or(k.Spec.Name, k.Name) }

// Cluster returns the GarageCluster that the key is in.
func (k *GarageKey) Cluster() types.NamespacedName { return k.Spec.ClusterRef.From(k.Namespace) }

// Template returns the Secret template with every default filled in, so no pointer in it is nil.
func (k *GarageKey) Template() SecretTemplate {
	t := ptr.Deref(k.Spec.SecretTemplate, SecretTemplate{})
	t.Name = cmp.Or(t.Name, k.Name)
	t.Type = cmp.Or(t.Type, corev1.SecretTypeOpaque)
	t.AccessKeyIDKey = cmp.Or(t.AccessKeyIDKey, DefaultAccessKeyIDKey)
	t.SecretAccessKeyKey = cmp.Or(t.SecretAccessKeyKey, DefaultSecretAccessKeyKey)
	t.EndpointKey = cmp.Or(t.EndpointKey, "endpoint")
	t.HostKey = cmp.Or(t.HostKey, "host")
	t.SchemeKey = cmp.Or(t.SchemeKey, "scheme")
	t.RegionKey = cmp.Or(t.RegionKey, "region")
	t.BucketNameKey = cmp.Or(t.BucketNameKey, "bucket")
	t.WebsiteURLKey = cmp.Or(t.WebsiteURLKey, "website-url")
	t.CredentialsFileKey = cmp.Or(t.CredentialsFileKey, "credentials")
	t.CredentialsFileProfile = cmp.Or(t.CredentialsFileProfile, "default")
	t.IncludeEndpoint = cmp.Or(t.IncludeEndpoint, new(true))
	t.IncludeRegion = cmp.Or(t.IncludeRegion, new(true))
	t.IncludeBucketName = cmp.Or(t.IncludeBucketName, new(false))
	t.IncludeWebsiteURL = cmp.Or(t.IncludeWebsiteURL, new(false))
	t.IncludeCredentialsFile = cmp.Or(t.IncludeCredentialsFile, new(false))
	return t
}

// The data keys under which a Secret holds a key pair, unless others are named.
const (
	DefaultAccessKeyIDKey     = "access-key-id"
	DefaultSecretAccessKeyKey = "secret-access-key"
)

// ImportKey brings an existing key pair, from a Secret or inline.
type ImportKey struct {
	// A Secret in the key's namespace.
	SecretRef *corev1.SecretReference `json:"secretRef,omitempty"`
	// The data key of the ID in secretRef. Defaults to access-key-id.
	AccessKeyIDKey string `json:"accessKeyIdKey,omitempty"`
	// The data key of the secret in secretRef. Defaults to secret-access-key.
	SecretAccessKeyKey string `json:"secretAccessKeyKey,omitempty"`
	// The ID, given inline.
	AccessKeyID string `json:"accessKeyId,omitempty"`
	// Anyone who can read this object can read this value. Prefer secretRef.
	SecretAccessKey string `json:"secretAccessKey,omitempty"`
}

// DataKeys returns the data keys of the ID and of the secret in SecretRef.
func (i *ImportKey) DataKeys() (id, secret string) {
	return cmp.Or(i.AccessKeyIDKey, DefaultAccessKeyIDKey), cmp.Or(i.SecretAccessKeyKey, DefaultSecretAccessKeyKey)
}

// SecretTemplate shapes a key's Secret. Each field that ends in Key names a data key.
type SecretTemplate struct {
	// Defaults to the object's name.
	Name string `json:"name,omitempty"`
	// The Secret's type.
	// +kubebuilder:default=Opaque
	Type corev1.SecretType `json:"type,omitempty"`
	// Extra labels of the Secret.
	Labels map[string]string `json:"labels,omitempty"`
	// Extra annotations of the Secret.
	Annotations map[string]string `json:"annotations,omitempty"`
	// The data key of the ID.
	// +kubebuilder:default="access-key-id"
	AccessKeyIDKey string `json:"accessKeyIdKey,omitempty"`
	// The data key of the secret.
	// +kubebuilder:default="secret-access-key"
	SecretAccessKeyKey string `json:"secretAccessKeyKey,omitempty"`
	// Write the endpoint, host and scheme. Defaults to true.
	IncludeEndpoint *bool `json:"includeEndpoint,omitempty"`
	// The data key of the S3 URL.
	// +kubebuilder:default=endpoint
	EndpointKey string `json:"endpointKey,omitempty"`
	// The data key of that URL's host and port.
	// +kubebuilder:default=host
	HostKey string `json:"hostKey,omitempty"`
	// The data key of that URL's scheme.
	// +kubebuilder:default=scheme
	SchemeKey string `json:"schemeKey,omitempty"`
	// Write the region. Defaults to true.
	IncludeRegion *bool `json:"includeRegion,omitempty"`
	// The data key of the region.
	// +kubebuilder:default=region
	RegionKey string `json:"regionKey,omitempty"`
	// Write the bucket's name, if the key has exactly one bucket.
	IncludeBucketName *bool `json:"includeBucketName,omitempty"`
	// The data key of the bucket's name.
	// +kubebuilder:default=bucket
	BucketNameKey string `json:"bucketNameKey,omitempty"`
	// Write the bucket's status.websiteUrl, if the key names exactly one bucket, and names it by bucketRef.
	IncludeWebsiteURL *bool `json:"includeWebsiteUrl,omitempty"`
	// The data key of the website's URL.
	// +kubebuilder:default="website-url"
	WebsiteURLKey string `json:"websiteUrlKey,omitempty"`
	// Write an AWS shared credentials file.
	IncludeCredentialsFile *bool `json:"includeCredentialsFile,omitempty"`
	// The data key of the credentials file.
	// +kubebuilder:default=credentials
	CredentialsFileKey string `json:"credentialsFileKey,omitempty"`
	// The profile in that file.
	// +kubebuilder:default=default
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9_.-]*$`
	CredentialsFileProfile string `json:"credentialsFileProfile,omitempty"`
	// More entries, written as they are.
	AdditionalData map[string]string `json:"additionalData,omitempty"`
	// More entries, each a Go template over the key's values, such as {{ .AccessKeyID }}. They win over the preset's.
	// +kubebuilder:validation:MaxProperties=64
	Templates map[string]string `json:"templates,omitempty"`
	// Adds the entries that a program expects.
	// +kubebuilder:validation:Enum=aws;restic;rclone;thanos;velero;longhorn;loki
	Preset string `json:"preset,omitempty"`
	// Give the cluster's public address as the endpoint, in place of the one inside Kubernetes.
	UsePublicEndpoint bool `json:"usePublicEndpoint,omitempty"`
}

// BucketPermission gives the key access to one bucket.
// +kubebuilder:validation:XValidation:rule="[has(self.bucketRef), has(self.bucketId), has(self.globalAlias)].filter(x, x).size() == 1",message="a permission names one bucket; set exactly one of bucketRef, bucketId and globalAlias"
type BucketPermission struct {
	Access `json:",inline"`

	BucketRef *Reference `json:"bucketRef,omitempty"`
	// Names the bucket by its ID in Garage, in place of bucketRef.
	BucketID string `json:"bucketId,omitempty"`
	// Names the bucket by its name in S3, in place of bucketRef.
	GlobalAlias string `json:"globalAlias,omitempty"`
}

// KeyPermissions is what a key may do outside any bucket.
type KeyPermissions struct {
	// Make buckets through S3.
	// +kubebuilder:default=false
	CreateBucket bool `json:"createBucket,omitempty"`
}

// GarageKeyStatus is the observed state of a key.
type GarageKeyStatus struct {
	// The generation that this status describes; -1 until the object is first handled.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready says whether the key and its Secret are as the spec says, and SecretComplete whether the Secret lacks an entry.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Why the object is not Ready, with the cause, the remedy and the awaited object apart.
	// +listType=map
	// +listMapKey=condition
	Problems []core.Problem `json:"problems,omitempty"`
	// +kubebuilder:validation:Enum=Pending;Creating;Ready;Deleting;Failed;Expired;Unknown
	Phase core.Phase `json:"phase,omitempty"`
	// The same as accessKeyId.
	KeyID string `json:"keyId,omitempty"`
	// The key's ID in Garage, which S3 clients sign with.
	AccessKeyID string `json:"accessKeyId,omitempty"`
	// When Garage made or imported the key.
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`
	// When Garage stops accepting the key. Absent if it never does.
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
	// The Secret that holds the key pair. Absent until it is written.
	SecretRef   *corev1.SecretReference `json:"secretRef,omitempty"`
	Permissions *KeyPermissions         `json:"permissions,omitempty"`
	Rotation    *RotationStatus         `json:"rotation,omitempty"`
	// The buckets that Garage lets the key use, whoever allowed it; at most 500.
	Buckets []KeyBucketStatus `json:"buckets,omitempty"`
	// The rights that this key and the GarageBuckets declare, merged for each bucket; at most 500.
	EffectivePermissions []EffectivePermission `json:"effectivePermissions,omitempty"`
	// The key has had allBuckets, so all of its access is managed.
	ClusterWide bool `json:"clusterWide"`
	// The IDs of the buckets whose access this object set, and may revoke.
	ManagedBucketGrants []string `json:"managedBucketGrants,omitempty"`
}

// KeyBucketStatus is a bucket that the key has access to.
type KeyBucketStatus struct {
	Access `json:",inline"`

	// The bucket's ID in Garage.
	BucketID string `json:"bucketId,omitempty"`
	// The bucket's name in S3. Of several, the one that sorts first.
	GlobalAlias string `json:"globalAlias,omitempty"`
	// This key's own name for the bucket. Of several, the one that sorts first.
	LocalAlias string `json:"localAlias,omitempty"`
}

// EffectivePermission is access to a bucket, with where it was declared.
type EffectivePermission struct {
	Access `json:",inline"`

	// The bucket's ID in Garage.
	BucketID string `json:"bucketId,omitempty"`
	// The bucket's name in S3, if it has one.
	BucketAlias string `json:"bucketAlias,omitempty"`
	// The fields that declare the rights, joined by commas: allBuckets, bucketPermissions, or a bucket's keyPermissions.
	Source string `json:"source,omitempty"`
}
