// Package atomicfile writes a file whole or not at all, even across a power cut.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes. If fill fails, the file stays as it was.
func Write(path string, mode os.FileMode, fill func(io.Writer) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(fill(partial), partial.Chmod(mode), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// WriteFile is [Write] for content that is at hand.
func WriteFile(path string, content []byte, mode os.FileMode) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
