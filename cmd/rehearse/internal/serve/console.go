package serve

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// keysTime is how often the table of keys is refreshed.
const keysTime = 200 * time.Millisecond

// A console lives as long as the stream that opened it.
type console struct {
	*harness.Console
	stream context.Context
}

var errConsoleClosed = refusal{http.StatusGone, "This console has closed. Reload the page for a new one."}

func (s *Server) consolePage(w http.ResponseWriter, _ *http.Request) error {
	return s.render(w, http.StatusOK, "console", frame{Title: "Console", Here: "/console"}, nil)
}

// openConsole starts a scratch server and streams its keys until the tab closes.
func (s *Server) openConsole(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	release, err := s.reserve(ctx)
	if err != nil {
		return err
	}
	defer release()
	opened, err := s.Session.Console(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	id := rand.Text()
	s.consoles.Store(id, &console{opened, ctx})
	defer s.consoles.Delete(id)

	events := openStream(w)
	events.send("prompt", opened.Prompt())
	events.send("opened", "/console/"+id)
	refresh := time.NewTicker(keysTime)
	defer refresh.Stop()
	for ctx.Err() == nil {
		var table struct {
			Lives []result.Life
			Err   error
		}
		table.Lives, table.Err = opened.Lives(ctx)
		events.sendView(s.views, "keys", table)
		select {
		case <-refresh.C:
		case <-ctx.Done():
		}
	}
	return nil
}

func (s *Server) findConsole(r *http.Request) (*console, error) {
	found, _ := s.consoles.Load(r.PathValue("id"))
	if c, ok := found.(*console); ok {
		return c, nil
	}
	return nil, errConsoleClosed
}

func (s *Server) typeLine(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConsole(r)
	if err != nil {
		return err
	}
	if err := r.ParseForm(); err != nil {
		return refusal{http.StatusBadRequest, "The line cannot be read: " + err.Error()}
	}
	reply := c.Type(c.stream, r.PostForm.Get("line"))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"reply": report.Safe(reply), "prompt": c.Prompt()})
	return nil
}

func (s *Server) saveConsole(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConsole(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="console.redis"`)
	_, _ = io.WriteString(w, c.Transcript())
	return nil
}
