package serve_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/cmd/rehearse/internal/serve"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/lab"
)

// patience bounds each wait for something that must happen.
const patience = time.Minute

// A site is a running server, with a real Redis behind it.
type site struct {
	*testing.T
	url       string
	config    serve.Config
	stop      func()
	labServer chan string // the address of Redis, each time the lab "wait" starts
}

func newSite(t *testing.T, paths ...string) *site {
	t.Helper()
	s := &site{T: t, labServer: make(chan string, 4)}
	demo, err := course.Load(os.DirFS("testdata/demo"), "demo", course.Compiled{"demo/slide": slideLab, "demo/wait": s.waitLab})
	if err != nil {
		t.Fatal(err)
	}
	s.config = serve.Config{Paths: paths, Options: harness.Options{Courses: []*course.Course{demo}}, Workspace: &learn.Workspace{Dir: t.TempDir()}}
	if s.config.Session, err = harness.Open(t.Context(), "", s.config.Options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.stop()
		if err := s.config.Session.Close(); err != nil {
			t.Error(err)
		}
	})
	s.stop = func() {}
	s.restart()
	return s
}

// restart serves s.config afresh, on a new port.
func (s *site) restart() {
	s.stop()
	server, err := serve.New(s.config)
	if err != nil {
		s.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(ctx, listener); err != nil {
			s.Error(err)
		}
	})
	s.url, s.stop = "http://"+listener.Addr().String(), func() { cancel(); serving.Wait() }
}

func slideLab(ctx context.Context, t *lab.T) error {
	t.Redis.Set(ctx, "session", "a", time.Hour)
	t.Inspected("slide", "the key is renewed", t.Redis.PExpire(ctx, "session", 2*time.Hour).Val(), true)
	t.Println("renewed")
	return nil
}

func (s *site) waitLab(ctx context.Context, t *lab.T) error {
	t.Redis.Set(ctx, "held", "a", time.Hour)
	t.Println("waiting")
	s.labServer <- t.Redis.Options().Addr
	<-ctx.Done()
	return ctx.Err()
}

// folder makes a temporary folder of name and content pairs.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		file := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// open sends a request; headers are name and value pairs.
func (s *site) open(ctx context.Context, method, path string, form url.Values, headers ...string) *http.Response {
	s.Helper()
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(form.Encode()))
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	return response
}

func (s *site) fetch(method, path string, form url.Values, headers ...string) (status int, body string) {
	s.Helper()
	response := s.open(s.Context(), method, path, form, headers...)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	return response.StatusCode, string(content)
}

// want fetches a page that must hold each part, and none that begins with "!".
func (s *site) want(method, path string, form url.Values, parts ...string) string {
	s.Helper()
	status, body := s.fetch(method, path, form)
	if status != http.StatusOK {
		s.Fatalf("%s %s: %d %s", method, path, status, body)
	}
	for _, part := range parts {
		if text, unwanted := strings.CutPrefix(part, "!"); strings.Contains(body, text) == unwanted {
			s.Errorf("%s %s: want %q in\n%s", method, path, part, body)
		}
	}
	return body
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until", what)
		}
	}
}

// wantStopped waits until one of the site's own Redis servers has gone.
func (s *site) wantStopped(address string) {
	s.Helper()
	eventually(s.T, "the server at "+address+" stops", func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			_ = conn.Close()
		}
		return err != nil
	})
}
