//go:build unix

package disk

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/pkg/xattr"
)

// writerVariable makes the test binary write that file over and over, until it is killed.
const writerVariable = "REHEARSE_TEST_WRITER"

func longContents() [][]byte {
	return [][]byte{bytes.Repeat([]byte("a"), 4<<20), bytes.Repeat([]byte("b"), 3<<20)}
}

func TestMain(m *testing.M) {
	file := os.Getenv(writerVariable)
	if file == "" {
		os.Exit(m.Run())
	}
	for contents := longContents(); ; slices.Reverse(contents) {
		if err := Write(file, contents[0]); err != nil {
			panic(err)
		}
	}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// eachKind runs a test on a page alone in its folder, without and with a hard link.
func eachKind(t *testing.T, test func(t *testing.T, page, otherName string)) {
	for kind, link := range map[string]func(string, string) error{"one name": os.Symlink, "hard link": os.Link} {
		t.Run(kind, func(t *testing.T) {
			page, otherName := filepath.Join(t.TempDir(), "page.md"), filepath.Join(t.TempDir(), "other.md")
			check(t, os.WriteFile(page, []byte("old text"), 0o600), link(page, otherName))
			test(t, page, otherName)
		})
	}
}

func isAlone(page string) bool {
	entries, _ := os.ReadDir(filepath.Dir(page))
	return len(entries) == 1
}

func wantAlone(t *testing.T, page, content string) {
	t.Helper()
	if got, _ := os.ReadFile(page); string(got) != content || !isAlone(page) {
		t.Errorf("the page holds %.40q, want %q; alone in its folder: %t", got, content, isAlone(page))
	}
}

func TestOnlyTheContentChanges(t *testing.T) {
	eachKind(t, func(t *testing.T, page, otherName string) {
		if os.Getuid() == 0 {
			check(t, os.Chown(page, 1234, 5678))
		}
		check(t, os.Chmod(page, 0o664))
		hasAttributes := xattr.Set(page, "user.origin", []byte("ann")) == nil
		var before, after syscall.Stat_t
		check(t, syscall.Stat(page, &before), Write(otherName, []byte("new")), syscall.Stat(page, &after))
		wantAlone(t, page, "new")
		if after.Uid != before.Uid || after.Gid != before.Gid || after.Mode != before.Mode || !Same(page, otherName) {
			t.Errorf("it was %+v, and is %+v", before, after)
		}
		if value, err := xattr.Get(page, "user.origin"); hasAttributes && string(value) != "ann" {
			t.Errorf("the attribute is %q: %v", value, err)
		}
	})
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	eachKind(t, func(t *testing.T, page, otherName string) {
		check(t, os.Chmod(page, 0o444))
		if err := Write(otherName, []byte("new")); !errors.Is(err, ErrReadOnly) {
			t.Errorf("Write = %v", err)
		}
		wantAlone(t, page, "old text")
	})
}

func TestANewFileIsMadeWhereItsLinkLeads(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("usual", nil, 0o666), os.Symlink("new/folder/page.md", "link"), Write("link", []byte("new")))
	wantAlone(t, "new/folder/page.md", "new")
	usual, _ := os.Stat("usual")
	if made, _ := os.Stat("link"); made.Mode() != usual.Mode() {
		t.Errorf("its mode is %v, want %v", made.Mode(), usual.Mode())
	}
}

func TestAWriteThatRunsOutOfRoomChangesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, page, _ string) {
		var usual syscall.Rlimit
		check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
		err := Write(page, longContents()[0])
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("Write = %v", err)
		}
		wantAlone(t, page, "old text")
	})
}

func TestAKilledWriterLeavesThePageWholeAndAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, page, otherName string) {
		contents := longContents()
		isWhole := func() bool {
			got, _ := os.ReadFile(otherName)
			return bytes.Equal(got, contents[0]) || bytes.Equal(got, contents[1])
		}
		soon := func(holds func() bool) bool {
			for began := time.Now(); !holds(); time.Sleep(100 * time.Microsecond) {
				if time.Since(began) > 20*time.Second {
					return false
				}
			}
			return true
		}
		firstByte := func() byte {
			file, err := os.Open(page)
			check(t, err)
			defer file.Close()
			var first [1]byte
			_, _ = file.Read(first[:])
			return first[0]
		}
		for round := range 10 {
			check(t, os.WriteFile(page, contents[1], 0o600))
			writer := exec.Command(os.Args[0])
			writer.Env = append(os.Environ(), writerVariable+"="+page)
			check(t, writer.Start())
			began := soon(func() bool { return firstByte() == 'a' })
			time.Sleep(time.Duration(round/2*round) * time.Millisecond / 2)
			check(t, writer.Process.Kill())
			_ = writer.Wait()
			// The watchdog is done once the copy of the previous content is gone.
			watched := func() bool {
				_, err := os.Stat(draftsIn(filepath.Dir(page), page).previous)
				return err != nil && isWhole()
			}
			if !began || !soon(watched) {
				t.Fatalf("round %d: began: %t, whole: %t", round, began, isWhole())
			}
			if check(t, Recover(page)); !isAlone(page) || !isWhole() {
				t.Fatalf("round %d: alone: %t, whole: %t", round, isAlone(page), isWhole())
			}
		}
	})
}

func TestRecoverFinishesOnlyAWriteThatWasCutShort(t *testing.T) {
	for current, want := range map[string]string{
		"NEW text": "NEW LONGER", "NEW LONGER": "NEW LONGER", "old text": "old text", "an edit!!": "an edit!!", "old": "old",
	} {
		page := filepath.Join(t.TempDir(), "page.md")
		names := draftsIn(filepath.Dir(page), page)
		check(t, os.WriteFile(page, []byte(current), 0o600), os.WriteFile(names.previous, []byte("old text"), 0o600),
			os.WriteFile(names.next, []byte("NEW LONGER"), 0o600), Recover(page))
		wantAlone(t, page, want)
	}
}

func TestTheDraftOfALiveWriterIsLeftAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, page, _ string) {
		theirs, err := newDraft(draftsIn(filepath.Dir(page), page).next, []byte("theirs"), private)
		check(t, err)
		defer theirs.discard()
		check(t, theirs.name())
		if err := Write(page, []byte("ours")); !errors.Is(err, errBusy) {
			t.Errorf("Write = %v", err)
		}
		check(t, theirs.rename(page))
		wantAlone(t, page, "theirs")
	})
}
