package harness

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/rehearse/rehearse/harness/result"
)

// settleTime gathers the several events of one save into one call.
const settleTime = 40 * time.Millisecond

// Watch calls changed with the files that were saved, added or removed at or
// under paths, until ctx ends.
func Watch(ctx context.Context, paths []string, config Config, changed func(files []string)) error {
	return watch(ctx, paths, config, func() {}, changed)
}

func watch(ctx context.Context, paths []string, config Config, ready func(), changed func(files []string)) (err error) {
	w := watcher{config: config, pending: map[string]bool{}}
	if paths, err = config.pathsOr(paths); err != nil {
		return err
	}
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	for _, path := range paths {
		if err := w.add(path, false); err != nil {
			return err
		}
	}
	ready()
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-w.Errors:
			return err
		case event := <-w.Events:
			if event.Op != fsnotify.Chmod {
				w.note(filepath.Clean(event.Name))
				settled = time.After(settleTime)
			}
		case <-settled:
			if files := slices.Sorted(maps.Keys(w.pending)); len(files) > 0 {
				clear(w.pending)
				changed(files)
			}
		}
	}
}

type watcher struct {
	*fsnotify.Watcher
	config  Config
	pending map[string]bool
}

// add watches a folder and those under it. For a file it watches the folder,
// since editors save by putting a new file in the old one's place.
func (w *watcher) add(root string, isNew bool) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return errors.Join(err, w.Add(filepath.Dir(root)))
	}
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if isNew {
				w.pending[path] = true
			}
			return nil
		case filepath.Clean(path) != filepath.Clean(root) && w.config.skipsFolder(path):
			return filepath.SkipDir
		}
		return w.Add(filepath.Clean(path))
	})
}

func (w *watcher) note(path string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		w.pending[path] = true
	} else if !w.config.skipsFolder(path) {
		_ = w.add(path, true) // it may be gone again already
	}
}

// Watch checks paths, and then on each save what that save affects, until ctx ends.
func (s *Session) Watch(ctx context.Context, paths []string, show func(result.Run, error)) error {
	return watch(ctx, paths, s.opts.Config, func() { show(s.Check(ctx, paths)) }, func(files []string) {
		p, err := s.planFor(ctx, paths, files)
		switch {
		case err != nil:
			show(result.Run{}, err)
		case len(p.pages)+len(p.courses) > 0:
			show(s.runPlan(ctx, p, s.checkPage))
		}
	})
}

// planFor plans the documents that changed, those that may include one, and
// the courses in whose folders something other than a lesson changed.
func (s *Session) planFor(ctx context.Context, paths, changed []string) (*plan, error) {
	documents, folders, err := Discover(paths, s.opts.Config)
	if err != nil {
		return nil, err
	}
	mayBeIncluded := slices.ContainsFunc(changed, func(file string) bool { return filepath.Ext(file) == ".redis" })
	documents = slices.DeleteFunc(documents, func(name string) bool {
		if slices.Contains(changed, filepath.Clean(name)) {
			return false
		}
		if !mayBeIncluded {
			return true
		}
		content, _ := readFile(name)
		return !bytes.Contains(content, []byte("@include"))
	})
	folders = slices.DeleteFunc(folders, func(folder string) bool {
		return !slices.ContainsFunc(changed, func(file string) bool {
			_, err := os.Stat(file) // an editor's scratch file is gone by now
			return err == nil && within(folder, file) && filepath.Base(file)[0] != '.' && filepath.Ext(file) != ".md" && filepath.Ext(file) != ".redis"
		})
	})
	p := &plan{partial: true}
	return p, p.addFiles(ctx, documents, folders, nil, s.opts, false)
}
