package learn

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness"
)

// stateDir is the folder that makes its parent a workspace.
const stateDir = ".rehearse"

// ErrNoWorkspace is what Find returns outside a workspace.
var ErrNoWorkspace = errors.New("this folder is not in a workspace: run `rehearse start DIR`, then `cd DIR`")

// Workspace is a folder that `rehearse start` wrote.
type Workspace struct {
	Dir string
}

// Find returns the workspace that dir is in. Its Dir is dir with as many ".."
// as it takes, so that the paths in messages open from where the student stands.
func Find(dir string) (*Workspace, error) {
	for {
		w := &Workspace{Dir: dir}
		if _, err := os.Stat(w.progressFile()); err == nil {
			return w, nil
		}
		here, _ := os.Stat(dir)
		dir = filepath.Join(dir, "..")
		// Grading runs the workspace's code, so the search does not climb into
		// a folder that anyone can write to.
		if above, err := os.Stat(dir); err != nil || os.SameFile(here, above) || above.Mode()&os.ModeSticky != 0 {
			return nil, ErrNoWorkspace
		}
	}
}

// Inputs lists the files and folders that hold the progress, and those that
// grading the assignments reads. A nil workspace has none.
func (w *Workspace) Inputs(assignments []Assignment) []string {
	if w == nil {
		return nil
	}
	inputs := []string{w.progressFile()}
	for _, a := range assignments {
		inputs = append(append(inputs, a.Folder), a.Course.Inputs()...)
		for _, language := range harness.Languages(os.DirFS(a.Folder), ".") {
			for name := range harness.Kit(language) {
				inputs = append(inputs, filepath.Join(w.Dir, name))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(inputs)))
}
