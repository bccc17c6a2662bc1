package grade

import (
	"embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/proc"
)

// taps holds, for each language with a kit, the code that stands in for its
// secure generator when tapVariable names a folder. It gives the bytes of the
// file "feed" there, from their start whenever the file has changed, and then
// real ones. It adds each byte given to the file "drawn".
//
//go:embed _tap
var taps embed.FS

const tapVariable = "REHEARSE_TAP"

// A tap lets a judge choose and count the secure random bytes that a process
// takes. No sample of its results could tell where they came from.
type tap struct {
	dir    string
	remove func()
	feeds  int
}

func openTap() (*tap, error) {
	dir, remove, err := proc.TempDir()
	if err != nil {
		return nil, err
	}
	t := &tap{dir: dir, remove: remove}
	for _, name := range []string{"sitecustomize.py", "tap.cjs"} {
		if err == nil {
			err = copyTap(name, dir)
		}
	}
	if err == nil {
		err = t.feed(nil)
	}
	if err != nil {
		remove()
	}
	return t, err
}

func copyTap(name, dir string) error {
	code, err := taps.ReadFile("_tap/" + name)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), code, 0o600)
}

// goOverlay writes, in dir, the file for `go build -overlay` that adds the tap
// to a program. The name sorts first, so it is in place before the student's variables are.
func goOverlay(dir string) (string, error) {
	if err := copyTap("tap.go", dir); err != nil {
		return "", err
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {"0rehearse.go": filepath.Join(dir, "tap.go")}})
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "overlay.json")
	return file, os.WriteFile(file, overlay, 0o600)
}

// variables are what a process needs in its environment to be tapped.
func (t *tap) variables() []string {
	return []string{
		tapVariable + "=" + t.dir,
		"NODE_OPTIONS=" + os.Getenv("NODE_OPTIONS") + " --require " + strconv.Quote(filepath.Join(t.dir, "tap.cjs")),
	}
}

// feed sets the bytes that come next. Their first line makes each feed a new one.
func (t *tap) feed(random []byte) error {
	t.feeds++
	file, err := os.OpenFile(filepath.Join(t.dir, "feed"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// Some file systems write a file to disk at once when it is emptied and filled again.
	size, err := file.Write(append([]byte(strconv.Itoa(t.feeds)+"\n"), random...))
	if err != nil {
		return err
	}
	return file.Truncate(int64(size))
}

// drawn is how many bytes the process has taken; -1 if it has no tap.
func (t *tap) drawn() int {
	info, err := os.Stat(filepath.Join(t.dir, "drawn"))
	if err != nil {
		return -1
	}
	return int(info.Size())
}
