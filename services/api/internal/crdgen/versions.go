package main

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

type version = apiextensionsv1.CustomResourceDefinitionVersion

// addOldVersions adds v1alpha1 where garage-operator has it: the API server refuses a CRD that omits
// a version in which objects may be stored. Only the storage version is left served, since the
// others need the conversion webhook; `pitcrew install` serves them when it registers that.
func addOldVersions(crd *apiextensionsv1.CustomResourceDefinitionSpec) {
	switch crd.Names.Kind {
	case core.KindBucket:
		crd.Versions = append([]version{oldBucket(crd.Versions[0])}, crd.Versions...)
	case core.KindCluster, core.KindKey, core.KindNode, core.KindAdminToken:
		anything := &props{Type: "object", XPreserveUnknownFields: new(true)}
		retired := version{Name: "v1alpha1", Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything}}
		crd.Versions = append([]version{retired}, crd.Versions...)
	}
	for i := range crd.Versions {
		crd.Versions[i].Served = crd.Versions[i].Storage
	}
}

// oldBucket derives v1alpha1 from the storage version, so that it has a place for every field.
func oldBucket(current version) version {
	old := *current.DeepCopy()
	old.Name, old.Storage = "v1alpha1", false
	root := old.Schema.OpenAPIV3Schema.Properties
	root["spec"].Properties["keyPermissions"].Items.Schema.Properties["keyRef"] = props{
		Type: "string", Description: "A GarageKey, as name or namespace/name.",
	}
	root["status"].Properties["objectCount"] = props{Type: "integer", Format: "int64"}
	for i, column := range old.AdditionalPrinterColumns {
		if column.Name == "Objects" {
			old.AdditionalPrinterColumns[i].JSONPath = ".status.objectCount"
		}
	}
	return old
}
