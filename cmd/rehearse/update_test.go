package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKillDuringAnUpdateLeavesEachFileWhole(t *testing.T) {
	const files = 60
	prose := strings.Repeat("# A comment, so that writing the file takes a while.\n", 4000)
	before, after := prose+"> INCR n\n(integer) 7\n", prose+"> INCR n\n(integer) 1\n"
	folder := t.TempDir()
	name := func(i int) string { return filepath.Join(folder, fmt.Sprintf("%02d.redis", i)) }
	for i := range files {
		if err := os.WriteFile(name(i), []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// isMended also holds every state that a reader can see to be whole.
	isMended := func(i int) bool {
		content, err := os.ReadFile(name(i))
		if err != nil || string(content) != before && string(content) != after {
			t.Fatalf("%s has %d bytes, and is neither the old file nor the new: %v", name(i), len(content), err)
		}
		return string(content) == after
	}
	cmd := exec.CommandContext(t.Context(), "rehearse", "check", "--update", folder) // TestMain puts it on PATH
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{}, 1)
	go func() {
		_ = cmd.Wait() // it fails when killed
		ended <- struct{}{}
	}()
	for len(ended) == 0 && !isMended(2) { // the writing has begun
	}
	_ = cmd.Process.Kill() // it may have finished
	<-ended
	mended := 0
	for i := range files {
		if isMended(i) {
			mended++
		}
	}
	if t.Logf("killed after %d of %d files", mended, files); mended == 0 {
		t.Error("the update wrote nothing")
	}
	if output, err := exec.CommandContext(t.Context(), "rehearse", "check", "--update", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if left, _ := os.ReadDir(folder); len(left) != files {
		t.Errorf("the folder holds %d files, want %d; the first is %s", len(left), files, left[0].Name())
	}
}
