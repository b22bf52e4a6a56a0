package programs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/runtime/atomicfile"
)

const (
	largestProgram  = 1 << 30
	downloadTimeout = 15 * time.Minute
)

func (f Finder) fromUpstream(ctx context.Context, missing []string) error {
	var failures []error
	for _, name := range missing {
		if err := f.download(ctx, name); err != nil {
			failures = append(failures, fmt.Errorf("  download of %s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// source returns where a program is published, and whether its SHA-256 is published beside it.
func (f Finder) source(name string) (address string, summed bool, err error) {
	if runtime.GOOS != "linux" && name != Kubectl {
		return "", false, fmt.Errorf("its makers publish no build for %s; use `docker compose up`", runtime.GOOS)
	}
	if name != Garage {
		site := cmp.Or(f.KubernetesSite, "https://dl.k8s.io")
		return fmt.Sprintf("%s/release/v%s/bin/%s/%s/%s", site, KubernetesVersion, runtime.GOOS, runtime.GOARCH, name),
			true, nil
	}
	machine, ok := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	if !ok {
		return "", false, fmt.Errorf("no build is known for %s", runtime.GOARCH)
	}
	site := cmp.Or(f.GarageSite, "https://garagehq.deuxfleurs.fr")
	return fmt.Sprintf("%s/_releases/v%s/%s-unknown-linux-musl/garage", site, GarageVersion, machine), false, nil
}

func (f Finder) download(ctx context.Context, name string) error {
	address, summed, err := f.source(name)
	if err != nil {
		return err
	}
	f.Progress("Downloading " + address)
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	var published strings.Builder
	if summed {
		if err := fetch(ctx, address+".sha256", &published, 1024); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(f.downloadDir(), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.downloadDir(), name), 0o755, func(file io.Writer) error {
		sum := sha256.New()
		if err := fetch(ctx, address, io.MultiWriter(file, sum), largestProgram); err != nil {
			return err
		}
		if got := hex.EncodeToString(sum.Sum(nil)); summed && !strings.HasPrefix(published.String(), got) {
			return fmt.Errorf("its SHA-256 is %s, which is not the published checksum", got)
		}
		return nil
	})
}

func fetch(ctx context.Context, address string, into io.Writer, limit int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", address, response.Status)
	}
	_, err = io.Copy(into, http.MaxBytesReader(nil, response.Body, limit))
	return err
}
