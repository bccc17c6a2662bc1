package learn

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
)

// pollEvery is how often an exercise's few files are looked at. Polling works
// alike for every editor, and on the mounted folders that send no events.
const pollEvery = 100 * time.Millisecond

// A saveWatcher fires when a folder's files have changed and come to rest.
type saveWatcher struct {
	folder string
	fired  chan struct{}

	mu    sync.Mutex
	known string
}

func watchSaves(ctx context.Context, folder string) *saveWatcher {
	w := &saveWatcher{folder: folder, fired: make(chan struct{}, 1), known: fingerprint(folder)}
	go func() {
		for last := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollEvery):
				last = w.poll(last)
			}
		}
	}()
	return w
}

func (w *saveWatcher) poll(last string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := fingerprint(w.folder)
	if now == last && now != w.known && len(w.fired) == 0 {
		w.known = now
		w.fired <- struct{}{}
	}
	return now
}

// catchUp takes the files as they are now for seen.
func (w *saveWatcher) catchUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.known = fingerprint(w.folder); len(w.fired) > 0 {
		<-w.fired
	}
}

// fingerprint changes when a file of the folder is saved. It leaves out what
// editors and interpreters keep beside the code.
func fingerprint(folder string) string {
	var files strings.Builder
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil //nolint:nilerr // a file in the middle of a save is seen next time
		}
		scratch := strings.ContainsAny(entry.Name()[:1], "._#") || strings.HasSuffix(name, "~") || entry.Name() == "node_modules"
		if scratch && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !scratch && !entry.IsDir() {
			fmt.Fprintln(&files, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return files.String()
}
