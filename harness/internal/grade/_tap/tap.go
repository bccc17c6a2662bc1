package main

// The names are odd so that none can clash with the student's.
import (
	rehearseBytes "bytes"
	rehearseRand "crypto/rand"
	rehearseIO "io"
	rehearseOS "os"
	rehearseSync "sync"
)

type rehearseTap struct {
	rehearseSync.Mutex
	dir        string
	real       rehearseIO.Reader
	drawn      *rehearseOS.File
	feed, rest []byte
}

var _ = func() bool {
	dir := rehearseOS.Getenv("REHEARSE_TAP")
	if dir == "" {
		return false
	}
	drawn, err := rehearseOS.Create(dir + "/drawn")
	if err == nil {
		rehearseRand.Reader = &rehearseTap{dir: dir, real: rehearseRand.Reader, drawn: drawn}
	}
	return true
}()

func (t *rehearseTap) Read(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	if feed, _ := rehearseOS.ReadFile(t.dir + "/feed"); !rehearseBytes.Equal(feed, t.feed) {
		t.feed = feed
		_, t.rest, _ = rehearseBytes.Cut(feed, []byte("\n"))
	}
	fed, _ := rehearseBytes.NewReader(t.rest).Read(p)
	t.rest = t.rest[fed:]
	if _, err := rehearseIO.ReadFull(t.real, p[fed:]); err != nil {
		return 0, err
	}
	return t.drawn.Write(p)
}
