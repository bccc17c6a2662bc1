package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
)

// Discover lists the documents and the course folders at or under paths. No
// paths means those in the configuration, else the current folder. A file that
// is named is always taken; a walk skips hidden folders, node_modules, what the
// configuration excludes and files of unknown types.
func Discover(paths []string, config Config) (documents, courseFolders []string, err error) {
	w := walker{config: config, known: map[string]bool{}}
	if paths, err = config.pathsOr(paths); err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		if err := w.add(path); err != nil {
			return nil, nil, err
		}
	}
	return w.documents, w.courses, nil
}

// pathsOr returns paths, or if there are none the configured ones.
func (c Config) pathsOr(paths []string) ([]string, error) {
	if len(paths) > 0 {
		return paths, nil
	}
	if len(c.Paths) == 0 {
		return []string{"."}, nil
	}
	for _, path := range c.Paths {
		matches, _ := doublestar.FilepathGlob(c.Resolve(path)) // a bad pattern matches nothing
		if _, err := os.Stat(c.Resolve(path)); err == nil {
			matches = []string{c.Resolve(path)}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: paths names %q, which does not exist", c.File, path)
		}
		paths = append(paths, slices.DeleteFunc(matches, func(match string) bool { return match != c.Resolve(path) && c.excludes(match) })...)
	}
	return paths, nil
}

// matches reports whether a file, or a folder above it, matches a glob of the configuration.
func (c Config) matches(glob Glob, path string) bool {
	root, rootErr := filepath.Abs(filepath.Dir(c.File))
	file, fileErr := filepath.Abs(path)
	relative, err := filepath.Rel(root, file)
	pattern := strings.TrimSuffix(strings.TrimPrefix(string(glob), "./"), "/")
	return errors.Join(rootErr, fileErr, err) == nil &&
		(doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative)) || doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(relative)))
}

func (c Config) excludes(path string) bool {
	return slices.ContainsFunc(c.Exclude, func(glob Glob) bool { return c.matches(glob, path) })
}

// skipsFolder reports whether a walk stays out of a folder.
func (c Config) skipsFolder(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "node_modules" || c.excludes(path)
}

type walker struct {
	config             Config
	documents, courses []string
	known              map[string]bool
}

func (w *walker) keep(list *[]string, path string) {
	if clean := filepath.Clean(path); !w.known[clean] {
		w.known[clean], *list = true, append(*list, path)
	}
}

func (w *walker) add(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such file or folder", path)
	case err != nil:
		return err
	case filepath.Base(path) == course.ManifestName:
		return w.walk(filepath.Dir(path))
	case info.IsDir():
		return w.walk(path)
	}
	w.keep(&w.documents, path)
	return nil
}

func (w *walker) walk(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		_, isDocument := document.FormatOf(path)
		switch {
		case entry.IsDir():
			if !w.config.skipsFolder(path) {
				err = w.walk(path)
			}
		case entry.Name() == course.ManifestName && !w.config.excludes(path):
			w.keep(&w.courses, folder)
		case isDocument && isFile(entry, path) && !strings.HasPrefix(entry.Name(), ".") && !w.config.excludes(path):
			w.keep(&w.documents, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isFile reports whether an entry is an ordinary file, or a link to one.
func isFile(entry fs.DirEntry, path string) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
