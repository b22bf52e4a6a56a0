// Package crds holds the CustomResourceDefinitions, generated from the types in services/api.
package crds

import "embed"

// FS holds one YAML file for each CustomResourceDefinition.
//
//go:embed *.yaml
var FS embed.FS
