package rig

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var sharedLibrary = regexp.MustCompile(`=> (/\S+)`)

// Layer returns the file system of an image, as a tar archive. files maps each path in the image to a file on this
// machine. The shared libraries that those files need are added.
func Layer(t testing.TB, files map[string]string) []byte {
	t.Helper()
	contents := map[string][]byte{}
	add := func(inside, source string) {
		var err error
		contents[strings.TrimPrefix(inside, "/")], err = os.ReadFile(source)
		require.NoError(t, err)
	}
	for inside, source := range files {
		add(inside, source)
		libraries := Run(t, exec.Command("ldd", source), "").Stdout
		for _, library := range sharedLibrary.FindAllStringSubmatch(libraries, -1) {
			add("/lib/"+filepath.Base(library[1]), library[1])
		}
		// Some programs name a loader although ldd calls them static.
		if loader := loaderOf(source); loader != "" {
			add(loader, loader)
		}
	}
	return Archive(t, contents)
}

// Archive returns a tar archive of executable files.
func Archive(t testing.TB, files map[string][]byte) []byte {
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

// loaderOf returns the path of the dynamic loader that a file names, or "" if it names none or is not a program.
func loaderOf(path string) string {
	program, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer program.Close()
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}
