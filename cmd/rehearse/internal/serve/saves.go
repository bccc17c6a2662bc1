package serve

import (
	"context"
	"crypto/rand"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness"
)

// saves tells open pages that a file has changed. A page knows the revision
// that it was made from, so it also catches up on saves that it slept through.
type saves struct {
	mu       sync.Mutex
	revision string
	next     chan struct{}
}

func newSaves() *saves { return &saves{revision: rand.Text(), next: make(chan struct{})} }

func (s *saves) current() (revision string, next <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision, s.next
}

func (s *saves) announce(changed []string) {
	if !slices.ContainsFunc(changed, mayBeShown) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.next)
	s.revision, s.next = rand.Text(), make(chan struct{})
}

// mayBeShown leaves out an editor's scratch files and a lab's logs: a reload
// ends whatever the page is running.
func mayBeShown(file string) bool {
	name := filepath.Base(file)
	scratch := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~")
	return !scratch && !slices.Contains([]string{"log", "tmp", "swp", "pyc", "json", "out", "lock"}, extension(name))
}

func (s *Server) watch(ctx context.Context) {
	if len(s.Paths) == 0 {
		return
	}
	err := harness.Watch(ctx, s.Paths, s.Options.Config, s.saves.announce)
	if err != nil && ctx.Err() == nil && s.Options.Log != nil {
		s.Options.Log("pages will not reload on save: " + err.Error())
	}
}

func (s *Server) streamSaves(w http.ResponseWriter, r *http.Request) error {
	events := openStream(w)
	for {
		revision, next := s.saves.current()
		events.send("revision", revision)
		select {
		case <-next:
		case <-r.Context().Done():
			return nil
		}
	}
}
