package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pitcrew/pitcrew/services/internal/runtime/atomicfile"
)

// ConvertAll converts each file, and gathers the problems of all.
func ConvertAll(files []File, clusterVersion string) ([]Converted, []Problem) {
	var all []Converted
	var problems []Problem
	for _, file := range files {
		converted := Convert(file, clusterVersion)
		all = append(all, converted)
		problems = append(problems, converted.Problems...)
	}
	return all, problems
}

// Print writes the files as one stream of documents.
func Print(files []Converted, out io.Writer) error {
	var stream []byte
	for i, file := range files {
		if i > 0 {
			stream = append(bytes.TrimSuffix(stream, []byte("\n")), "\n---\n"...)
		}
		stream = append(stream, file.Text...)
	}
	_, err := out.Write(stream)
	return err
}

// Save replaces the files that changed, each whole or not at all, and names them on out.
func Save(files []Converted, out io.Writer) error {
	for _, file := range files {
		if file.Changed == 0 {
			continue
		}
		if err := replace(file.Path, file.Text); err != nil {
			return fmt.Errorf("write %s: %w", file.Path, err)
		}
		fmt.Fprintln(out, file.Path)
	}
	return nil
}

func replace(path string, text []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, text, info.Mode())
}
