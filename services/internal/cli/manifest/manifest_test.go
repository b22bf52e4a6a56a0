package manifest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	encoding "golang.org/x/text/encoding/unicode"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/internal/cli/manifest"
)

const (
	head   = "apiVersion: garage.rajsingh.info/"
	bucket = head + "v1beta1\nkind: GarageBucket\nmetadata:\n  name: photos\nspec:\n  clusterRef:\n    name: garage\n"
	other  = "apiVersion: v1\nkind:   ConfigMap   # odd spacing\nmetadata: {name: x}\n"
)

func load(t *testing.T, text string) manifest.File {
	t.Helper()
	files, err := manifest.Load([]string{manifest.Stdin}, strings.NewReader(text))
	require.NoError(t, err)
	return files[0]
}

func check(t *testing.T, text string) (manifest.Report, string) {
	t.Helper()
	report, err := manifest.Check(t.Context(), []manifest.File{load(t, text)})
	require.NoError(t, err)
	var lines []string
	for _, problem := range report.Problems {
		lines = append(lines, problem.String())
	}
	return report, strings.Join(lines, "\n")
}

func TestEveryWayOfSavingAFileReadsAlike(t *testing.T) {
	text := "---\n# only a comment\n---\n" + other + "--- # next\n" + bucket + "  globalAlias: NO_GOOD\n---\n"
	utf16, err := encoding.UTF16(encoding.LittleEndian, encoding.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, saved := range map[string]string{"plain": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM": "\ufeff" + text, "UTF-16": utf16} {
		report, problems := check(t, saved)
		assert.Equal(t, [3]int{1, 1, 1}, [3]int{report.Checked, report.Skipped, report.Errors()}, name)
		assert.Contains(t, problems,
			`<stdin>:15: error: GarageBucket photos: spec.globalAlias: Invalid value: "NO_GOOD"`, name)
	}
}

func TestJSONStreamsAndListsAreRead(t *testing.T) {
	const item = "{\"apiVersion\": \"garage.rajsingh.info/v1beta1\", \"kind\": \"GarageKey\", \"metadata\": " +
		"{\"name\": \"k\"},\n\t\"spec\": {}}"
	report, problems := check(t, item+"\n"+`{"apiVersion": "v1", "kind": "List", "items": [`+"\n"+item+"]}")
	assert.Equal(t, 2, report.Checked)
	assert.Regexp(t, `(?s)^<stdin>:2: .*spec.clusterRef: Required.*\n<stdin>:5: .*spec.clusterRef: Required`, problems)
}

func TestProblemsNameTheirLineAndTheRemedy(t *testing.T) {
	const cluster = "kind: GarageCluster\nmetadata: {name: c}\nspec:\n  storage: {replicas: 0}\n"
	for text, want := range map[string]string{
		bucket + "  globalalias: abc\n": ":8: error: GarageBucket photos: " +
			"spec.globalalias: there is no such field; write globalAlias",
		bucket + "  keyPermissions:\n  - keyRef: app\n": `:9: error: GarageBucket photos: ` +
			`spec.keyPermissions[0].keyRef: Invalid value: "string": must be of type object: "string"; write keyRef: {name: NAME}`,
		bucket + "  globalAlias: 123\n": "put the value in quotes",
		bucket + "  quotas: {warnAtPercent: 80}\n": ":8: warning: GarageBucket photos: " +
			"spec.quotas.warnAtPercent: it has no effect",
		bucket + "  quotas: {maxSize: 10GB}\n": ":8: error: GarageBucket photos: spec.quotas.maxSize",
		bucket + "  clusterRef: {name: b}\n": `:8: error: cannot be parsed: the key ` +
			`"clusterRef" is set twice`,
		other + "---\n" + bucket + "\tquotas: {}\n": "error: cannot be parsed",
		bucket + "--- {kind: GarageKey}\n":          "put --- on a line of its own",
		strings.Replace(bucket, "Bucket", "Buckit",
			1): `:2: error: GarageBuckit photos: kind: Invalid value: "GarageBuckit": there is no such ` +
			`kind; write GarageBucket`,
		strings.Replace(bucket, "v1beta1", "v1beta2", 1): "use garage.rajsingh.info/v1beta1",
		head + "v1alpha1\n" + cluster:                    "no longer served; `pitcrew convert` rewrites it",
		head + "v1beta2\n" + cluster +
			"  replicas: 3\n": ":6: error: GarageCluster c: spec.replicas: there is no such field; " +
			"v1beta2 has it at spec.storage.replicas",
		head + "v1beta1\n" +
			cluster: "spec.storage.replicas: there is no such field; " +
			"v1beta1 has it at spec.replicas",
		head + "v1beta2\n" + cluster + "  gateway: true\n":          "v1beta2 has a block here",
		head + "v1beta2\n" + cluster + "  admin: {enabled: true}\n": "the Admin API is always on",
		head + "v1beta1\nkind: GarageCluster\nmetadata: {name: c}\nspec:\n  replicas: 0\n  podLabels:\n    a: b\n    " +
			"app.kubernetes.io/name: x\n": ":8: error: GarageCluster c: spec.podLabels[app.kubernetes.io/name]",
		"apiVersion: google.kubeform.com/v1alpha1\nkind: ComputeReservation\nmetadata: {name: r}\nspec:\n  " +
			"specificReservation:\n  - instanceProperties:\n    - minCpuPlatform: x\n": "write minCPUPlatform",
	} {
		_, problems := check(t, text)
		assert.Contains(t, problems, want)
	}
}

func TestAllFaultsOfAnObjectComeTogether(t *testing.T) {
	report, problems := check(t, bucket+"  nonsense: 1\n  deletionPolicy: Keep\n  globalAlias: A\n")
	assert.Equal(t, 3, report.Errors(), problems)
}

func TestADirectoryIsSearchedForWhatIsOurs(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a/b.yml": bucket, ".git/c.yaml": bucket, "notes.txt": bucket,
		"chart.yaml": "{{- if x }}: [", "broken.yaml": bucket + "["} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	files, err := manifest.Load([]string{dir}, nil)
	require.NoError(t, err)
	report, err := manifest.Check(t.Context(), files)
	require.NoError(t, err)
	assert.Equal(t, 1, report.Checked)
	require.Len(t, report.Problems, 1)
	assert.Equal(t, filepath.Join(dir, "broken.yaml"), report.Problems[0].File)
}

func TestConvertKeepsWhatTheAuthorWrote(t *testing.T) {
	const legacy = "# The main store.\n" + head + `v1beta1 # pinned
kind: GarageCluster
metadata:
  name: store
spec:
  zone: 'a'
  # One for each rack.
  replicas: 3 # for now
  resources:
    requests: {cpu: 1000m}
  tolerations:
  - key: disk
  storage:
    data:
      size: 100Gi # grows
    dataFsync: false
`
	const current = "# The main store.\n" + head + `v1beta2 # pinned
kind: GarageCluster
metadata:
  name: store
spec:
  zone: 'a'
  storage:
    # One for each rack.
    replicas: 3 # for now
    resources:
      requests: {cpu: 1000m}
    tolerations:
    - key: disk
    data:
      size: 100Gi # grows
    dataFsync: false
`
	for _, newline := range []string{"\n", "\r\n"} {
		file := func(cluster string) string {
			return strings.ReplaceAll(other+"--- # next\n"+cluster+"---\n\n"+bucket, "\n", newline)
		}
		converted := manifest.Convert(load(t, file(legacy)), convert.V1beta2)
		assert.Empty(t, converted.Problems)
		assert.Equal(t, file(current), string(converted.Text))
		assert.Zero(t, manifest.Convert(load(t, file(current)), convert.V1beta2).Changed)
	}
}

func TestConvertKeepsTheMeaning(t *testing.T) {
	const v1alpha1, v1beta1, v1beta2 = head + "v1alpha1\n", head + "v1beta1\n", head + "v1beta2\n"
	for name, tc := range map[string]struct{ to, from, want string }{
		"an edge keeps the replicas that it had by default": {convert.V1beta2,
			v1beta1 + "kind: GarageCluster\nspec:\n  gateway: true # edge\n  connectTo: {}\n",
			v1beta2 + "kind: GarageCluster\nspec:\n  gateway: # edge\n    replicas: 3\n  connectTo: {}\n"},
		"and so it does on the way back": {convert.V1beta1,
			v1beta2 + "kind: GarageCluster\nspec:\n  gateway:\n    metadata: {size: 1Gi}\n",
			v1beta1 + "kind: GarageCluster\nspec:\n  storage:\n    metadata: {size: 1Gi}\n  gateway: true\n " +
				" replicas: 2\n"},
		"a cluster that states no tier still has storage": {convert.V1beta2,
			v1beta1 + "kind: GarageCluster\nspec:\n  layoutPolicy: Manual\n",
			v1beta2 + "kind: GarageCluster\nspec:\n  layoutPolicy: Manual\n  storage: {}\n"},
		"aliases are written out": {convert.V1beta2,
			v1beta1 + "kind: GarageCluster\nspec:\n  storage:\n    data: {labels: &l {a: b}}\n  podLabels: *l\n",
			v1beta2 + "kind: GarageCluster\nspec:\n  storage:\n    podLabels:\n      a: b\n    data: {labels: {a: b}}\n"},
		"a folded string keeps its lines": {convert.V1beta2,
			v1beta1 + "kind: GarageCluster\nspec:\n  podAnnotations:\n    a: >-\n      {\n        b\n      }\n",
			v1beta2 + "kind: GarageCluster\nspec:\n  storage:\n    podAnnotations:\n      a: |-\n        {\n         " +
				" b\n        }\n"},
		"an old key gets object references": {convert.V1beta2,
			v1alpha1 + "kind: GarageKey\nspec:\n  bucketPermissions:\n    - bucketRef: b\n      bucketNamespace: apps\n",
			v1beta1 + "kind: GarageKey\nspec:\n  bucketPermissions:\n    - bucketRef:\n        name: b\n        " +
				"namespace: apps\n"},
		"JSON stays JSON, in its order": {convert.V1beta2,
			`{"kind":"GarageCluster","apiVersion":"garage.rajsingh.info/v1beta1","spec":{"zone":"<a>","replicas":0}}`,
			"{\n  \"kind\": \"GarageCluster\",\n  \"apiVersion\": \"garage.rajsingh.info/v1beta2\",\n  \"spec\": {\n " +
				"   \"zone\": \"<a>\",\n    \"storage\": {\n      \"replicas\": 0\n    }\n  }\n}"},
	} {
		converted := manifest.Convert(load(t, tc.from), tc.to)
		assert.Empty(t, converted.Problems, name)
		assert.Equal(t, tc.want, string(converted.Text), name)
	}
}

func TestConvertRefusesToHideAField(t *testing.T) {
	const text = head +
		"v1beta1\nkind: GarageCluster\nmetadata: {name: e}\nspec:\n  gateway: true\n  connectTo: {clusterRef: {name: " +
		"c}}\n  storage:\n    data: {size: 1Gi}\n"
	converted := manifest.Convert(load(t, text), convert.V1beta2)
	require.Len(t, converted.Problems, 1)
	assert.Contains(t, converted.Problems[0].String(),
		":8: error: GarageCluster e: spec.storage.data: it is for nodes that hold data")
	assert.Equal(t, text, string(converted.Text))
}

func TestConvertNamesWhatItCannotRead(t *testing.T) {
	for text, want := range map[string]string{
		head + "v1beta1\nkind: GarageCluster.\n": `:2: error: ` +
			`GarageCluster.: kind: Invalid value: "GarageCluster.": there is no such kind; write GarageCluster`,
		head + "v1beta1\nkind: GarageCluster\nspec: {replicas: 3, storage: {replicas: 5}}\n": `converted, it would ` +
			`be refused: the key "replicas" is set twice; keep one`,
		head + "v1beta1\nmetadata:\n\tname: a\n": "; indent with " +
			"spaces, not tabs",
		"apiVersion:\u00a0garage.rajsingh.info/v1beta1\nkind: a\n": "; replace the no-break spaces with ordinary ones",
		"kind: a\r---\rkind: b\r":                                  "; end lines with LF or CRLF, not CR",
		"```yaml\n" + head +
			"v1beta1\n```\n": "; remove the Markdown fences",
	} {
		converted := manifest.Convert(load(t, text), convert.V1beta2)
		require.Len(t, converted.Problems, 1, text)
		assert.Contains(t, converted.Problems[0].String(), want)
	}
}

// Whatever the text, nothing panics, and a file in which nothing was converted comes back byte for byte.
func FuzzManifest(f *testing.F) {
	f.Add(head + "v1beta1\nkind: GarageCluster\nmetadata: {name: a} # b\nspec:\n  replicas: 3\n  storage:\n    data: " +
		"&d {size: 1Gi}\n    metadata: *d\n---\nkind: Secret\n")
	f.Add(head + "v1alpha1\nkind: GarageKey\nspec:\n  bucketPermissions:\n    - {bucketRef: b, bucketNamespace: c}\n")
	f.Add(`{"kind":"List","items":[{"apiVersion":"garage.rajsingh.info/v1beta1","kind":"GarageCluster","spec":{"gateway":true}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			return // Reading decodes these.
		}
		file := load(t, text)
		_, err := manifest.Check(t.Context(), []manifest.File{file})
		require.NoError(t, err)
		if converted := manifest.Convert(file, convert.V1beta2); converted.Changed == 0 {
			assert.Equal(t, text, string(converted.Text))
		}
	})
}
