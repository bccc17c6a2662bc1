// Package serve shows courses and documents in a browser, and runs their
// transcripts and labs through the harness.
package serve

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
)

//go:embed assets templates
var embedded embed.FS

// Config says what to serve.
type Config struct {
	Session *harness.Session
	Options harness.Options
	// Paths are folders and documents; none means Options.Courses.
	Paths []string
	// Workspace keeps the progress.
	Workspace *learn.Workspace
}

// A Server is the site. Each run belongs to a request, and ends with it.
type Server struct {
	Config
	views    views
	saves    *saves
	consoles sync.Map // id → *console
	// slots has room for as many Redis servers as may be in use at once.
	slots chan struct{}
}

const (
	maxServers     = 24
	slotPatience   = 3 * time.Second
	maxRequestSize = 1 << 20
)

// New returns a Server, or an error if the paths hold nothing that it can show.
func New(config Config) (*Server, error) {
	s := &Server{Config: config, views: parseViews(), saves: newSaves(), slots: make(chan struct{}, maxServers)}
	if config.Session.Server().Kind == "url" {
		s.slots = make(chan struct{}, 1)
	}
	shelves, err := s.shelves()
	if err == nil && len(shelves) == 0 {
		err = fmt.Errorf("no course or document in %s", strings.Join(config.Paths, ", "))
	}
	return s, err
}

// Serve answers on the listener until ctx ends, and returns once every lab and
// console has stopped.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()

	server := &http.Server{
		Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	background.Go(func() { s.watch(ctx) })
	background.Go(func() {
		<-ctx.Done()
		// Shutdown would wait for the connections that browsers open in advance.
		_ = server.Close()
		for range cap(s.slots) {
			s.slots <- struct{}{}
		}
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":                                s.indexPage,
		"GET /course/{shelf}":                     s.coursePage,
		"GET /course/{shelf}/lab/{lab}":           s.lessonPage,
		"POST /course/{shelf}/lab/{lab}/run":      s.runLab,
		"POST /course/{shelf}/lab/{lab}/done":     s.markLesson,
		"GET /course/{shelf}/exercise/{name}":     s.exercisePage,
		"GET /course/{shelf}/quiz":                s.quizPage,
		"POST /course/{shelf}/quiz/{id}":          s.answer,
		"POST /course/{shelf}/quiz/{id}/evidence": s.evidence,
		"GET /file/{shelf}/{path...}":             s.filePage,
		"POST /file/{shelf}/{path...}":            s.checkFile,
		"GET /console":                            s.consolePage,
		"POST /console":                           s.openConsole,
		"POST /console/{id}":                      s.typeLine,
		"GET /console/{id}/transcript":            s.saveConsole,
		"GET /saves":                              s.streamSaves,
		"GET /":                                   func(http.ResponseWriter, *http.Request) error { return errNotFound },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				s.showError(w, r, err)
			}
		})
	}
	mux.Handle("GET /assets/{name}", http.FileServerFS(embedded))
	mux.HandleFunc("GET /assets/report.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, report.Stylesheet())
	})
	return guard(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxRequestSize)))
}

// pagePolicy lets a page use only what the program itself ships.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard refuses a request for any name but loopback's, which is how a foreign
// site would arrive after pointing its own name at 127.0.0.1.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}
		if !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "rehearse answers only as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// A refusal is an error with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

var errNotFound = refusal{http.StatusNotFound, "There is no such page."}

// showError answers a page with a page, and a script's request with plain text.
func (s *Server) showError(w http.ResponseWriter, r *http.Request, err error) {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		refused = refusal{http.StatusInternalServerError, err.Error()}
	}
	if r.Method == http.MethodPost {
		http.Error(w, refused.message, refused.status)
		return
	}
	title := "Cannot show this page"
	if refused.status == http.StatusNotFound {
		title = "Not found"
	}
	_ = s.render(w, refused.status, "error", frame{Title: title}, map[string]string{"Title": title, "Message": refused.message})
}

// reserve takes a slot for one Redis server; the caller must call release.
func (s *Server) reserve(ctx context.Context) (release func(), err error) {
	select {
	case s.slots <- struct{}{}:
		return func() { <-s.slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(slotPatience):
		return nil, refusal{http.StatusServiceUnavailable, "No Redis server is free. Close a console or let a lab finish, then try again."}
	}
}
