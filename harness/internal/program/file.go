package program

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// A File is the place of a page's code, for a runner that wants a file. It stands
// among links to all that is around the page, so that it finds the same packages
// while nothing is written into the author's folders.
type File struct {
	Name string
	// Dir is the page's folder, and Root that of the project.
	Dir, Root string

	path   string
	remove func()
}

// write always uses the same path, which lets a compiler reuse its work.
func (f *File) write(code string) (path string, err error) {
	if f.path == "" {
		var temp string
		if temp, f.remove, err = proc.TempDir(); err != nil {
			return "", err
		}
		if temp, err = f.mirror(temp); err != nil {
			return "", err
		}
		f.path = filepath.Join(temp, f.Name)
	}
	return f.path, os.WriteFile(f.path, []byte(code), 0o600)
}

// Remove clears up after the last run.
func (f *File) Remove() {
	if f.remove != nil {
		f.remove()
	}
}

// mirror repeats the way down to the page's folder under temp, and returns its
// end. Above the project, only what Node looks for there is linked.
func (f *File) mirror(temp string) (string, error) {
	dir, err := filepath.Abs(f.Dir)
	if err != nil {
		return "", err
	}
	root, _ := filepath.Abs(f.Root)
	folders := []string{dir}
	for above := filepath.Dir(dir); above != folders[len(folders)-1]; above = filepath.Dir(above) {
		folders = append(folders, above)
	}
	inProject := slices.Index(folders, root)
	for i, folder := range slices.Backward(folders) {
		names, next := []string{"node_modules", "package.json"}, f.Name
		if i > 0 {
			next = filepath.Base(folders[i-1])
		}
		if i == 0 || i <= inProject {
			entries, _ := os.ReadDir(folder) // what cannot be listed cannot be imported
			for _, entry := range entries {
				names = append(names, entry.Name())
			}
		}
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil && name != next {
				_ = os.Symlink(filepath.Join(folder, name), filepath.Join(temp, name)) // the runner will say what it misses
			}
		}
		// Where case does not count, a link may stand in the way, and must not be written through.
		temp = filepath.Join(temp, next)
		if _ = os.Remove(temp); i > 0 {
			if err := os.Mkdir(temp, 0o700); err != nil {
				return "", err
			}
		}
	}
	return filepath.Dir(temp), nil
}
