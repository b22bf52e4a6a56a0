package programs

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// site plays the upstream download sites, on a machine that has nothing on PATH.
func site(t *testing.T, published string) (Finder, *atomic.Int32) {
	t.Setenv("PATH", t.TempDir())
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch {
		case !strings.HasPrefix(r.URL.Path, "/release/v"+KubernetesVersion+"/bin/"+runtime.GOOS):
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, ".sha256"):
			fmt.Fprintf(w, "%x", sha256.Sum256([]byte(published)))
		default:
			fmt.Fprint(w, "program")
		}
	}))
	t.Cleanup(server.Close)
	return Finder{Cache: t.TempDir(), KubernetesSite: server.URL, GarageSite: server.URL}, requests
}

func TestADownloadIsCheckedAndKept(t *testing.T) {
	finder, requests := site(t, "program")
	for range 2 {
		paths, err := finder.Find(t.Context(), Kubectl)
		require.NoError(t, err)
		content, err := os.ReadFile(paths[Kubectl])
		require.NoError(t, err)
		assert.Equal(t, "program", string(content))
	}
	assert.EqualValues(t, 2, requests.Load())
}

func TestOneMessageSaysAllThatFailed(t *testing.T) {
	finder, _ := site(t, "another program")
	_, err := finder.Find(t.Context(), Kubectl, Garage)
	for _, fragment := range []string{"kubectl, garage could not be found", "none of micromamba",
		"not the published checksum", "download of garage", "Put them on PATH"} {
		assert.ErrorContains(t, err, fragment)
	}
	assert.NoFileExists(t, filepath.Join(finder.downloadDir(), Kubectl))
}
