package harness

import "github.com/rehearse/rehearse/harness/internal/disk"

// WriteFile writes a file as Update writes a page. The file keeps its owner,
// mode, extended attributes and links, and is never left half written.
func WriteFile(name string, content []byte) error { return disk.Write(name, content) }

// Writable returns why WriteFile would refuse a file, if it would.
func Writable(name string) error { return disk.Writable(name) }

// SameFile reports whether two paths lead to one file, which need not exist yet.
func SameFile(a, b string) bool { return disk.Same(a, b) }
