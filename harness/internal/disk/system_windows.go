package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func hasOneName(file *os.File, _ fs.FileInfo) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks == 1
}

// copyOwner leaves the file with the owner and the ACL that its folder gives.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

// tryLock has nothing to do: Windows does not remove a file that is open.
func tryLock(*os.File) bool { return true }

func renameOpen(file *os.File, from, to string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(from, to)
}
