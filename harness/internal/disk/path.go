package disk

import (
	"os"
	"path/filepath"
)

// Resolve returns the absolute path, free of links, at which a file is or would be made.
func Resolve(name string) string {
	const mostLinks = 40
	return resolve(name, mostLinks)
}

// resolve never cleans a path that may hold a link, since link/.. is not ".".
func resolve(name string, linksLeft int) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(name) {
		name = here + string(filepath.Separator) + name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	dir, base := filepath.Split(name)
	if base == "" || linksLeft == 0 {
		return filepath.Clean(name)
	}
	for len(dir) > len(filepath.VolumeName(dir))+1 && os.IsPathSeparator(dir[len(dir)-1]) {
		dir = dir[:len(dir)-1]
	}
	dir = resolve(dir, linksLeft)
	link, err := os.Readlink(filepath.Join(dir, base))
	if err != nil {
		return filepath.Join(dir, base)
	}
	if !filepath.IsAbs(link) {
		link = dir + string(filepath.Separator) + link
	}
	return resolve(link, linksLeft-1)
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return os.SameFile(first, second)
	}
	return Resolve(a) == Resolve(b)
}
