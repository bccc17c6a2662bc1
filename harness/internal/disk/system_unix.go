//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func hasOneName(_ *os.File, info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

func copyOwner(to *os.File, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	return to.Chown(int(owner.Uid), int(owner.Gid))
}

// tryLock succeeds on a file system that has no locks.
func tryLock(file *os.File) bool {
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func renameOpen(_ *os.File, from, to string) error { return os.Rename(from, to) }
