//go:build cluster

package nodes

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

// Image is one program with the libraries that it needs.
type Image struct {
	// Program is its path on this machine, and Name what it is called in the image's root.
	Program, Name string
	// Args follow it in the image's entry point.
	Args []string
	User string
}

var libraryPath = regexp.MustCompile(`/\S+`)

// Load makes an image and gives it to every Node, since none can pull one.
func (c *Cluster) Load(t testing.TB, tag string, image Image) {
	t.Helper()
	files := map[string][]byte{}
	add := func(name, source string) {
		var err error
		files[name], err = os.ReadFile(source)
		require.NoError(t, err)
	}
	add(image.Name, image.Program)
	libraries, _ := exec.Command("ldd", image.Program).Output() // It fails for a static program.
	for _, library := range libraryPath.FindAllString(string(libraries), -1) {
		if strings.HasPrefix(path.Base(library), "ld-") {
			add(library[1:], library)
		} else {
			add("lib/"+path.Base(library), library)
		}
	}

	layer := archive(t, files)
	entrypoint, err := json.Marshal(append([]string{"/" + image.Name}, image.Args...))
	require.NoError(t, err)
	whole := archive(t, map[string][]byte{
		"layer.tar":     layer,
		"manifest.json": fmt.Appendf(nil, `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, tag),
		"config.json": fmt.Appendf(nil, `{"architecture": %q, "os": "linux", "config": {"Env": ["PATH=/"], "User": %q, "Entrypoint": %s},
			"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, image.User, entrypoint, sha256.Sum256(layer)),
	})
	for _, node := range Names {
		socket := filepath.Join(c.dir, node, "containerd.sock")
		rig.Eventually(t, func(t *assert.CollectT) { assert.NoError(t, exec.Command("ctr", "-a", socket, "version").Run()) })
		load := exec.Command("ctr", "-a", socket, "-n", "k8s.io", "images", "import", "-")
		load.Stdin = bytes.NewReader(whole)
		output, err := load.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

func archive(t testing.TB, files map[string][]byte) []byte {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := writer.Write(files[name])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return buffer.Bytes()
}
