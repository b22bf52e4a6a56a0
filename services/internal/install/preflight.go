package install

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/deploy/crds"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/upgrade/replica"
)

type definition = apiextensionsv1.CustomResourceDefinition

// crdChange is a CRD to apply, and the one that it replaces, if any.
type crdChange struct {
	want *definition
	have *kube.Live[definition]
}

// Findings is what the checks say of replacing the CRDs that are there.
type Findings struct {
	// Refusals are the reasons why that would break something.
	Refusals []error
	// Notes say what would go, and does no harm by going.
	Notes []string
}

func (f *Findings) refuse(reasons ...error) {
	for _, reason := range reasons {
		if reason != nil {
			f.Refusals = append(f.Refusals, reason)
		}
	}
}

// Check returns what [Run] would find wrong with the CRDs, given a converter in the namespace. It changes nothing.
func Check(ctx context.Context, client *kube.Client, namespace string) (Findings, error) {
	converter := registration.Address{Service: kube.Ref{Namespace: namespace, Name: ChartConverter}}
	_, findings, err := planCRDs(ctx, client, Options{Namespace: namespace, Converter: converter})
	return findings, err
}

// planCRDs returns the CRDs to apply, and every reason why that would break something.
func planCRDs(ctx context.Context, client *kube.Client, options Options) ([]crdChange, Findings, error) {
	var (
		changes  []crdChange
		findings Findings
	)
	all, err := crds.All()
	if err != nil {
		return nil, findings, err
	}
	for _, want := range all {
		have, err := kube.CRD.Get(ctx, client, kube.RefOf(want))
		if err != nil {
			return nil, findings, err
		}
		if want.Name == catalog.Reservation.CRDName() && (have == nil || IsKubeforms(have.Object)) {
			if !options.Compute {
				continue
			}
			if have != nil {
				return nil, findings, fmt.Errorf(
					"CRD %s belongs to Kubeform; leave out --compute, or remove Kubeform first", want.Name)
			}
		}
		if _, converted := registration.Converted[want.Name]; converted && !options.Converter.IsZero() {
			options.Converter.Convert(want)
			options.annotate(&want.ObjectMeta)
		}
		changes = append(changes, crdChange{want, have})
		if have != nil {
			findings.refuse(
				checkStoredVersions(have.Object, want),
				checkConversion(have.Object, want),
				checkFieldManagers(ctx, client, have.Object, want),
				checkReplicas(ctx, client, options.Namespace, want))
			keepNewerSchema(have.Object, want)
			findings.checkStoredFields(ctx, client, have.Object, want)
		}
	}
	return changes, findings, nil
}

// keepNewerSchema keeps what a later release installed, since the API server would drop the fields that ours lacks.
func keepNewerSchema(have, want *definition) {
	revision := func(crd *definition) int {
		n, _ := strconv.Atoi(crd.Annotations[crds.AnnotationSchemaRevision]) // A CRD that is not ours has none.
		return n
	}
	if revision(have) > revision(want) {
		want.Annotations[crds.AnnotationSchemaRevision] = have.Annotations[crds.AnnotationSchemaRevision]
		want.Spec.Names, want.Spec.Versions = have.Spec.Names, have.Spec.Versions
	}
}

// IsKubeforms reports whether a ComputeReservation CRD is Kubeform's own, which has no status.location.
func IsKubeforms(crd *definition) bool {
	schema := ptr.Deref(crd.Spec.Versions[0].Schema, apiextensionsv1.CustomResourceValidation{}).OpenAPIV3Schema
	return schema == nil || schema.Properties["status"].Properties["location"].Type == ""
}

func versionOf(crd *definition, name string) *apiextensionsv1.CustomResourceDefinitionVersion {
	for i, version := range crd.Spec.Versions {
		if version.Name == name {
			return &crd.Spec.Versions[i]
		}
	}
	return nil
}

// checkStoredVersions refuses a CRD with which an object that may be in etcd could no longer be read.
func checkStoredVersions(have, want *definition) error {
	for _, stored := range have.Status.StoredVersions {
		switch version := versionOf(want, stored); {
		case version == nil:
			return fmt.Errorf("%s may be stored as %s, which this release drops; "+
				"run a release that has it until `pitcrew upgrade check` passes", want.Name, stored)
		case !version.Storage && catalog.Describe(want.Spec.Names.Kind).OlderSchemaDiffers && want.Spec.Conversion == nil:
			return fmt.Errorf(
				"%s may be stored as %s, which only the converter can read; pass --webhook-service or --webhook-url",
				want.Name, stored)
		}
	}
	return nil
}

// checkConversion refuses to turn conversion off. That would happen after `pitcrew uninstall`, which removes the
// registration that holds the converter's address.
func checkConversion(have, want *definition) error {
	if have.Spec.Conversion.Webhook != nil && want.Spec.Conversion == nil && registration.Converted[want.Name] != "" {
		return fmt.Errorf(
			"%s is converted by a webhook, and no converter is registered; pass --webhook-service or --webhook-url",
			want.Name)
	}
	return nil
}

// checkFieldManagers refuses to drop a version that is in an object's managedFields, which would break server-side apply.
func checkFieldManagers(ctx context.Context, client *kube.Client, have, want *definition) error {
	dropped := sets.New[string]()
	for _, version := range have.Spec.Versions {
		if versionOf(want, version.Name) == nil {
			dropped.Insert(have.Spec.Group + "/" + version.Name)
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	for page, err := range ListedType(have).Pages(ctx, client, kube.Query{MetadataOnly: true}) {
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			var object metav1.PartialObjectMetadata
			if err := json.Unmarshal(item, &object); err != nil {
				return err
			}
			for _, entry := range object.ManagedFields {
				if dropped.Has(entry.APIVersion) {
					return fmt.Errorf("%s %s was last written by %q as %s, which this release drops; "+
						"apply it in a newer version first",
						have.Spec.Names.Kind, kube.RefOf(&object), entry.Manager, entry.APIVersion)
				}
			}
		}
	}
	return nil
}

// checkReplicas refuses a CRD that a running replica could not work with.
func checkReplicas(ctx context.Context, client *kube.Client, namespace string, want *definition) error {
	name := replica.ReportName(kube.Type{Group: want.Spec.Group, Plural: want.Spec.Names.Plural})
	report, err := catalog.StorageReport.Get(ctx, client, kube.Ref{Name: name})
	if apierrors.IsNotFound(err) {
		return nil // Its CRD is among those that are about to be installed.
	}
	if report == nil {
		return err
	}
	for _, entry := range report.Object.Status.StorageVersions {
		problem := incompatibility(entry, want)
		if problem == "" {
			continue
		}
		lease, err := kube.Lease.Get(ctx, client, kube.Ref{Namespace: namespace, Name: entry.APIServerID})
		if err != nil {
			return err
		}
		if lease != nil && replica.LeaseValid(lease.Object, time.Now()) {
			return fmt.Errorf("replica %s of Pitcrew %s; upgrade through the release in between, or stop it first",
				entry.APIServerID, problem)
		}
	}
	return nil
}

func incompatibility(entry pitcrewapi.ReplicaVersions, want *definition) string {
	for _, version := range want.Spec.Versions {
		stored := pitcrewapi.Version(want.Spec.Group + "/" + version.Name)
		if version.Storage && !slices.Contains(entry.DecodableVersions, stored) {
			return fmt.Sprintf("cannot decode %s, in which this release stores %s", stored, want.Spec.Names.Plural)
		}
	}
	if version := versionOf(want, path.Base(string(entry.EncodingVersion))); version == nil || !version.Served {
		return fmt.Sprintf("writes %s as %s, which this release does not serve", want.Spec.Names.Plural,
			entry.EncodingVersion)
	}
	return ""
}
