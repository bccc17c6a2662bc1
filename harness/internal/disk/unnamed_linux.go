package disk

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openFiles is the one way to name an unnamed file without privileges.
const openFiles = "/proc/self/fd"

func createUnnamed(dir string, mode fs.FileMode) (*os.File, error) {
	if _, err := os.Stat(openFiles); err != nil {
		return nil, err
	}
	return os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, mode)
}

func giveName(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprintf("%s/%d", openFiles, file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
