// Package watch reports the files that are saved.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/rehearse/rehearse/harness/internal/config"
)

// settleTime gathers the several events of one save into one call.
const settleTime = 40 * time.Millisecond

// Files calls ready once it is watching, and then changed with the files that
// were saved, added or removed at or under paths, until ctx ends.
func Files(ctx context.Context, paths []string, settings config.Config, ready func(), changed func(files []string)) (err error) {
	w := watcher{config: settings, pending: map[string]bool{}}
	if paths, err = settings.PathsOr(paths); err != nil {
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
	config  config.Config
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
		case filepath.Clean(path) != filepath.Clean(root) && w.config.SkipsFolder(path):
			return filepath.SkipDir
		}
		return w.Add(filepath.Clean(path))
	})
}

func (w *watcher) note(path string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		w.pending[path] = true
	} else if !w.config.SkipsFolder(path) {
		_ = w.add(path, true) // it may be gone again already
	}
}
