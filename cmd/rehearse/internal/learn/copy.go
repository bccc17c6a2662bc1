package learn

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
)

// A workspace must outlive a move of its own, and of an outside course's folder.
// So it notes where that folder was, and keeps a copy for when it is gone.

// largestCopy is the size in MiB past which a course is not copied.
const largestCopy = 64

func (w *Workspace) copies() string { return filepath.Join(w.Dir, stateDir, "courses") }

func (w *Workspace) copyOf(name string) string { return filepath.Join(w.copies(), name) }

func (w *Workspace) originFile(name string) string { return w.copyOf(name) + ".origin" }

// IsCopy reports whether a course is the workspace's copy of one whose folder is gone.
func (w *Workspace) IsCopy(c *course.Course) bool {
	return c.OnDisk && harness.SameFile(c.Dir, w.copyOf(c.Name))
}

// outsideCourse prefers the course's own folder, which its author may have mended since.
func (w *Workspace) outsideCourse(enrolment Enrolment, builtIn []*course.Course) (*course.Course, error) {
	source := filepath.FromSlash(enrolment.Source)
	if !filepath.IsAbs(source) {
		source = filepath.Join(w.Dir, source)
	}
	origin, _ := os.ReadFile(w.originFile(enrolment.Name)) // older workspaces have none
	opts := harness.Options{Courses: builtIn}
	for _, dir := range []string{source, cmp.Or(string(origin), source), w.copyOf(enrolment.Name)} {
		if _, err := os.Stat(filepath.Join(dir, course.ManifestName)); err != nil {
			continue
		}
		if c, err := harness.LoadCourse(dir, opts); err != nil || c.Name == enrolment.Name {
			return c, err
		}
	}
	return harness.LoadCourse(source, opts)
}

// keepCopy replaces the workspace's copy of an outside course.
func (w *Workspace) keepCopy(c *course.Course) error {
	origin, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	// The copy has the solutions, and the origin a path of this machine.
	if err := create(filepath.Join(w.copies(), ".gitignore"), []byte("*\n")); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := harness.WriteFile(w.originFile(c.Name), []byte(origin)); err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(w.copies(), ".new")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(fresh) }()
	if err := copyCourse(c.FS, fresh); err != nil {
		return err
	}
	if err := os.RemoveAll(w.copyOf(c.Name)); err != nil {
		return err
	}
	return os.Rename(fresh, w.copyOf(c.Name))
}

// copyCourse leaves out hidden files, links, and any workspace inside the course's folder.
func copyCourse(from fs.FS, to string) error {
	var size int64
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if _, err := fs.Stat(from, name+"/"+stateDir); hidden || err == nil {
				return fs.SkipDir
			}
			return os.Mkdir(filepath.Join(to, name), 0o777)
		}
		info, err := entry.Info()
		if err != nil || hidden || !info.Mode().IsRegular() {
			return err
		}
		if size += info.Size(); size > largestCopy<<20 {
			return fmt.Errorf("it is larger than %d MiB", largestCopy)
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), content, 0o666|info.Mode()&0o111)
	})
}
