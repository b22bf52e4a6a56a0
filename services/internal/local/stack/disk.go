package stack

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
)

const (
	// UsualStreamSize is the watcher's default.
	UsualStreamSize    = 1 << 30
	smallestStreamSize = 8 << 20
)

// StreamSize returns a --stream-size for the watcher that fits the disk of the state directory.
func (s *Stack) StreamSize() (int64, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(s.Path("data"), &disk); err != nil {
		return 0, fmt.Errorf("measure the free space in %s: %w", s.Dir, err)
	}
	// What NATS holds already counts as room, or the streams would shrink for having grown.
	room := int64(disk.Bavail)*int64(disk.Bsize) + sizeOfFiles(s.Path("data", "nats")) //nolint:unconvert // On macOS.
	size, fits := streamSizeFor(room)
	if !fits {
		return 0, fmt.Errorf("only %d MiB are free in %s, and the streams need %d MiB; free some, or choose another --dir",
			room>>20, s.Dir, 4*size>>20)
	}
	return size, nil
}

// streamSizeFor halves the usual size until all streams together, which may hold twice as much, take at most half of
// the room. The rest is for etcd and Garage. Halving keeps the size the same from one start to the next.
func streamSizeFor(room int64) (size int64, fits bool) {
	size = UsualStreamSize
	for size > smallestStreamSize && 4*size > room {
		size /= 2
	}
	return size, 4*size <= room
}

// sizeOfFiles leaves out whatever it cannot read, such as a directory that does not exist yet.
func sizeOfFiles(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}
