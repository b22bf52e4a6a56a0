// Package crds holds the CustomResourceDefinitions, generated from the types in services/api.
// As written they serve only their storage versions: the others need the conversion webhook,
// which `pitcrew install` registers.
package crds

import (
	"embed"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:generate ../../services/api/generate.sh

// AnnotationSchemaRevision, on each of our CRDs, is a number that grows whenever any of them changes.
const AnnotationSchemaRevision = "pitcrew.dev/schema-revision"

// FS holds one YAML file for each CustomResourceDefinition.
//
//go:embed *.yaml
var FS embed.FS

// All decodes the definitions, in order of file name. The caller may change them.
func All() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	files, err := FS.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var all []*apiextensionsv1.CustomResourceDefinition
	for _, file := range files {
		crd, err := read(file.Name())
		if err != nil {
			return nil, err
		}
		all = append(all, crd)
	}
	return all, nil
}

// Named decodes the definition with a name such as garagebuckets.garage.rajsingh.info.
func Named(name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	plural, group, _ := strings.Cut(name, ".")
	return read(group + "_" + plural + ".yaml")
}

func read(file string) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := new(apiextensionsv1.CustomResourceDefinition)
	data, err := FS.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(data, crd)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	return crd, nil
}
