package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/sample"
)

// Discover lists the documents and the course folders at or under paths. No
// paths means those in the configuration, else the current folder. A file that
// is named is always taken; a walk skips hidden folders, node_modules, what the
// configuration excludes and files of unknown types. It takes a source file
// only where samples are turned on.
func Discover(paths []string, settings config.Config) (documents, courseFolders []string, err error) {
	w := walker{config: settings, known: map[string]bool{}}
	if paths, err = settings.PathsOr(paths); err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		if err := w.add(path); err != nil {
			return nil, nil, err
		}
	}
	return w.documents, w.courses, nil
}

type walker struct {
	config             config.Config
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
			if !w.config.SkipsFolder(path) {
				err = w.walk(path)
			}
		case entry.Name() == course.ManifestName && !w.config.Excludes(path):
			w.keep(&w.courses, folder)
		case (isDocument || sample.IsOnlyCode(path, w.config)) && isFile(entry, path) && !strings.HasPrefix(entry.Name(), ".") && !w.config.Excludes(path):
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

// Within reports whether a file is in a folder or below it.
func Within(dir, file string) bool {
	dir, _ = filepath.Abs(dir)
	file, _ = filepath.Abs(file)
	relative, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(relative)
}
