// Package crds holds the CustomResourceDefinitions, generated from the types in services/api.
// As written they serve only their storage versions: the others need the conversion webhook,
// which `pitcrew install` registers.
package crds

import (
	"embed"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:generate ../../services/api/generate.sh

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
		crd := new(apiextensionsv1.CustomResourceDefinition)
		data, err := FS.ReadFile(file.Name())
		if err == nil {
			err = yaml.Unmarshal(data, crd)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Name(), err)
		}
		all = append(all, crd)
	}
	return all, nil
}
