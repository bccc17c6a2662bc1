package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
)

func TestAWriteKeepsModeAndLinkAndYieldsToAnEditor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("file modes and links differ on Windows")
	}
	folder := t.TempDir()
	target, link := filepath.Join(folder, "real.md"), filepath.Join(folder, "link.md")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o640), os.Symlink("real.md", link), change{file: link, old: []byte("old"), new: []byte("new")}.write()); err != nil {
		t.Fatal(err)
	}
	file, _ := os.Lstat(target)
	linked, _ := os.Lstat(link)
	if string(pagetest.MustRead(t, target)) != "new" || file.Mode() != 0o640 || linked.Mode()&os.ModeSymlink == 0 {
		t.Errorf("the file is %q with mode %v, and the link has mode %v", pagetest.MustRead(t, target), file.Mode(), linked.Mode())
	}
	err := change{file: link, old: []byte("old"), new: []byte("newer")}.write()
	if !errors.Is(err, errChangedMeanwhile) || string(pagetest.MustRead(t, target)) != "new" {
		t.Errorf("over a file that changed: %v, and it is now %q", err, pagetest.MustRead(t, target))
	}
}
