package manifest_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/internal/cli/manifest"
)

// What conversion writes can be read again, holds the same objects, and needs no second conversion.
func FuzzConversionKeepsEveryObject(f *testing.F) {
	f.Add(head + "v1beta1\nkind: GarageCluster\nmetadata: {name: a} # b\nspec:\n  replicas: 3\n  storage:\n" +
		"    data: &d {size: 1Gi}\n    metadata: *d\n--- # next\r\nkind: Secret\r\nmetadata: {name: s}\r\n")
	f.Add(head + "v1alpha1\nkind: GarageKey\nmetadata: {name: k}\nspec:\n  bucketPermissions:\n    - {bucketRef: b}\n")
	f.Add(`{"kind":"List","items":[{"apiVersion":"garage.rajsingh.info/v1beta1","kind":"GarageCluster",` +
		`"spec":{"gateway":true}}]} {"kind":"Secret"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			return // Reading decodes these.
		}
		file := load(t, text)
		before := objectNames(file)
		converted := manifest.Convert(file, convert.V1beta2)
		if len(converted.Problems) > 0 {
			return
		}
		again := load(t, string(converted.Text))
		require.Equal(t, before, objectNames(again), "%s", converted.Text)
		require.Zero(t, manifest.Convert(again, convert.V1beta2).Changed, "%s", converted.Text)
	})
}

func objectNames(file manifest.File) []string {
	var names []string
	for _, document := range file.Documents {
		for _, object := range document.Objects {
			names = append(names, object.GetKind()+" "+object.GetNamespace()+"/"+object.GetName())
		}
	}
	return names
}
