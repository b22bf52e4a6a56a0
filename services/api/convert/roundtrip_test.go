package convert_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/admission/crdschema"
)

const seeds = 40

// filled returns a T as JSON with random values. Every field has one if full is set, and about half do if not.
func filled[T any](t *testing.T, seed int64, full bool, apiVersion, kind string, shape func(*T)) []byte {
	chance := 0.5
	if full {
		chance = 0
	}
	var object T
	randfill.NewWithSeed(seed).NilChance(chance).NumElements(1, 2).Funcs(
		func(s *string, c randfill.Continue) { *s = "x" + c.String(8) },
		func(b *bool, c randfill.Continue) { *b = full || c.Bool() },
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1<<40), resource.BinarySI)
		},
		func(p *core.PodPart, c randfill.Continue) {
			p.Raw = fmt.Appendf(nil, `{"name":"x","unknownToTheSchema":[{"n":%d}]}`, c.Int31())
		},
		func(v *intstr.IntOrString, c randfill.Continue) { *v = intstr.FromInt32(c.Int31()) },
		func(m *metav1.TypeMeta, _ randfill.Continue) {
			*m = metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
		},
		func(m *metav1.ObjectMeta, c randfill.Continue) {
			m.Name = "name"
			c.Fill(&m.Annotations)
		},
	).Fill(&object)
	shape(&object)
	data, err := json.Marshal(object)
	require.NoError(t, err)
	return data
}

// through converts as the API server does: what the other version's schema has no place for would be dropped.
func through(t *testing.T, apiVersion string, object []byte) []byte {
	t.Helper()
	converted, err := convert.To(apiVersion, object)
	require.NoError(t, err)
	catalog, err := crdschema.Load()
	require.NoError(t, err)
	var fields unstructured.Unstructured
	require.NoError(t, fields.UnmarshalJSON(converted))
	require.Empty(t, catalog[metav1.TypeMeta{APIVersion: apiVersion, Kind: fields.GetKind()}].Normalize(fields.Object),
		"%s has no place for these; add them to its type", apiVersion)
	return converted
}

func TestACurrentClusterSurvivesTheLegacyVersion(t *testing.T) {
	for name, shape := range map[v1beta2.Shape]func(*v1beta2.GarageClusterSpec){
		v1beta2.ShapeUnified: func(s *v1beta2.GarageClusterSpec) {
			s.Storage = cmp.Or(s.Storage, &v1beta2.StorageTier{Replicas: 1})
		},
		v1beta2.ShapeStorage: func(s *v1beta2.GarageClusterSpec) { s.Gateway, s.ConnectTo = nil, nil },
		v1beta2.ShapeEdge:    func(s *v1beta2.GarageClusterSpec) { s.Storage = nil },
		v1beta2.ShapeHandle:  func(s *v1beta2.GarageClusterSpec) { s.Storage, s.Gateway = nil, nil },
	} {
		t.Run(string(name), func(t *testing.T) {
			for seed := range int64(seeds) {
				want := filled(t, seed, seed%4 == 0, convert.V1beta2, core.KindCluster,
					func(c *v1beta2.GarageCluster) { shape(&c.Spec) })
				require.JSONEq(t, string(want), string(through(t, convert.V1beta2, through(t, convert.V1beta1, want))),
					"seed %d", seed)
			}
		})
	}
}

func TestALegacyClusterSurvivesTheCurrentVersion(t *testing.T) {
	for seed := range int64(2 * seeds) {
		edge := seed%2 == 0
		want := filled(t, seed, seed%8 < 2, convert.V1beta1, core.KindCluster, func(c *v1beta1.GarageCluster) {
			c.Spec.Gateway = edge
			c.Spec.Storage = cmp.Or(c.Spec.Storage, &v1beta1.ClusterStorage{LayoutPolicy: "Auto"})
		})
		have := through(t, convert.V1beta1, through(t, convert.V1beta2, want))
		if !edge { // The view always states the boolean, so that a manifest which does shows no diff.
			want = bytes.Replace(want, []byte(`"spec":{`), []byte(`"spec":{"gateway":false,`), 1)
		}
		require.JSONEq(t, string(want), string(have), "seed %d", seed)
	}
}

func TestABucketSurvivesBothVersions(t *testing.T) {
	for seed := range int64(seeds) {
		current := filled(t, seed, seed%4 == 0, convert.V1beta1, core.KindBucket, func(b *v1beta1.GarageBucket) {
			for i, permission := range b.Spec.KeyPermissions { // No namespace has a slash in it.
				b.Spec.KeyPermissions[i].KeyRef.Namespace = strings.ReplaceAll(permission.KeyRef.Namespace, "/", "")
			}
		})
		old := through(t, convert.V1alpha1, current)
		require.JSONEq(t, string(current), string(through(t, convert.V1beta1, old)), "seed %d", seed)
		require.JSONEq(t, string(old), string(through(t, convert.V1alpha1, through(t, convert.V1beta1, old))),
			"seed %d", seed)
	}
}

// Whatever a v1beta1 client puts in the reserved annotations is either refused, or gives an object that is stable.
func FuzzPayload(f *testing.F) {
	f.Add(`{"replicas":2}`, `[{"name":"a"}]`, "gateway-tier-present,node-local-pools-present", false)
	f.Add(`{"replicas":9,"env":[{"name":"A"}]}`, "", "mine, gateway-tier-present", true)
	f.Add(`null`, ` `, ",,", false)
	f.Add(`{"a":"\ud800<"} `, `[1,{}]`, "\x00", false)
	f.Fuzz(func(t *testing.T, gateway, pools, markers string, edge bool) {
		cluster := v1beta1.GarageCluster{TypeMeta: metav1.TypeMeta{APIVersion: convert.V1beta1, Kind: core.KindCluster}}
		cluster.Spec.Gateway, cluster.Spec.Replicas = edge, 1
		for key, value := range map[string]string{convert.AnnotationGatewayTier: gateway,
			convert.AnnotationNodeLocalPools: pools, convert.AnnotationMarkers: markers} {
			if value != "" {
				metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
			}
		}
		legacy, err := json.Marshal(cluster)
		require.NoError(t, err)
		current, err := convert.To(convert.V1beta2, legacy)
		if err != nil {
			return
		}
		require.True(t, json.Valid(current))
		view, err := convert.To(convert.V1beta1, current)
		require.NoError(t, err)
		again, err := convert.To(convert.V1beta2, view)
		require.NoError(t, err)
		require.Equal(t, decoded(t, current), decoded(t, again))
	})
}

func decoded(t *testing.T, data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}
