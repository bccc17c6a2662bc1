package plan

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/page"
)

// Changed plans the documents that changed, those that may include one, and
// the courses in whose folders something other than a lesson changed.
func Changed(ctx context.Context, paths, changed []string, opts Options) (*Plan, error) {
	documents, folders, err := Discover(paths, opts.Config)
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
		content, _ := page.ReadFile(name)
		return !bytes.Contains(content, []byte("@include"))
	})
	folders = slices.DeleteFunc(folders, func(folder string) bool {
		return !slices.ContainsFunc(changed, func(file string) bool {
			_, err := os.Stat(file) // an editor's scratch file is gone by now
			return err == nil && Within(folder, file) && filepath.Base(file)[0] != '.' && filepath.Ext(file) != ".md" && filepath.Ext(file) != ".redis"
		})
	})
	p := &Plan{Partial: true}
	return p, p.addFiles(ctx, documents, folders, nil, opts)
}
