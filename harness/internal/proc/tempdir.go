package proc

import (
	"os"
	"path/filepath"
)

// TempDir makes a private folder for children to work in. If this process dies
// before it calls remove, the folder is removed all the same, except on Windows.
func TempDir() (dir string, remove func(), err error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	if dir, err = os.MkdirTemp(parent, "rehearse-"); err != nil {
		return "", nil, err
	}
	forget := RemoveAfterDeath(dir)
	return dir, func() {
		if os.RemoveAll(dir) == nil {
			forget()
		}
	}, nil
}
