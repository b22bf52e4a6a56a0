// Package manifest reads, checks and converts the files in which users keep their objects. It needs no cluster.
package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const maxFileBytes = 32 << 20

// File is one file's documents.
type File struct {
	Path      string
	Documents []*Document
	// Named says that the user gave this path, and not a directory above it.
	Named bool
}

// Name returns what messages call the file.
func (f File) Name() string {
	if f.Path == Stdin {
		return "<stdin>"
	}
	return f.Path
}

// Load reads files, standard input, and the YAML and JSON files below directories, in order.
// A document that does not parse is returned with its error.
func Load(paths []string, stdin io.Reader) ([]File, error) {
	var files []File
	for _, root := range paths {
		found, err := expand(root)
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			text, err := read(path, stdin)
			if err != nil {
				return nil, err
			}
			files = append(files, File{Path: path, Documents: split(text), Named: path == root})
		}
	}
	return files, nil
}

// expand returns the manifests below a directory, skipping hidden directories such as .git.
// If root is not a directory, it returns root itself.
func expand(root string) ([]string, error) {
	if root == Stdin {
		return []string{root}, nil
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	var paths []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("read %s: %w", root, err)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			paths = append(paths, filepath.Join(root, name))
		}
		return nil
	})
	return paths, err
}

func read(path string, stdin io.Reader) ([]byte, error) {
	source := stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	decoded := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it, or leave it out", path, maxFileBytes>>20)
	}
	return text, nil
}
