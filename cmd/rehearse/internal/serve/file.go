package serve

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/result"
)

const maxFileSize = 16 << 20

func (sh *shelf) read(name string) ([]byte, error) {
	info, err := fs.Stat(sh.files, name)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, errNotFound
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileSize>>20)
	}
	return fs.ReadFile(sh.files, name)
}

// path is how reports name a file of the shelf.
func (sh *shelf) path(name string) string { return filepath.Join(sh.dir, filepath.FromSlash(name)) }

func (s *Server) findFile(r *http.Request) (*shelf, string, error) {
	sh, err := s.findShelf(r)
	if err == nil && !sh.offers(r.PathValue("path")) {
		err = errNotFound
	}
	return sh, r.PathValue("path"), err
}

func (s *Server) filePage(w http.ResponseWriter, r *http.Request) error {
	sh, name, err := s.findFile(r)
	if err != nil {
		return err
	}
	if page := sh.pageOf(name); page != "" {
		http.Redirect(w, r, page, http.StatusFound)
		return nil
	}
	if isPicture(name) {
		content, err := sh.read(name)
		if err != nil {
			return err
		}
		// An SVG opened on its own is a document, and could hold a script.
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		return nil
	}
	a, err := s.article(sh, name, path.Base(name))
	if err != nil {
		return err
	}
	f := frame{Title: a.Title, Here: sh.fileURL(name)}
	if sh.course != nil {
		if f.Outline, err = s.outline(sh); err != nil {
			return err
		}
	}
	return s.render(w, http.StatusOK, "article", f, a)
}

// checkFile replays a whole page, since a transcript may build on those above
// it, and answers with each of its transcripts and their verdicts.
func (s *Server) checkFile(w http.ResponseWriter, r *http.Request) error {
	sh, name, err := s.findFile(r)
	if err != nil {
		return err
	}
	content, err := sh.read(name)
	if err != nil {
		return err
	}
	release, err := s.reserve(r.Context())
	if err != nil {
		return err
	}
	defer release()
	checked := s.Session.CheckDocument(r.Context(), sh.path(name), content)
	withholdIncluded(&checked, numbered(decode(content)))
	page := struct {
		Case        *result.Case
		Server      result.Server
		Transcripts []*transcript
		// Elsewhere holds the problems that belong to no transcript on show.
		Elsewhere *result.Case
	}{Case: &checked, Server: s.Session.Server(), Transcripts: layOut(sh, name, content).transcripts}
	page.Elsewhere = attachVerdicts(page.Transcripts, checked, page.Server)
	return s.send(w, http.StatusOK, "checked", page)
}

// withholdIncluded keeps the verdicts of included steps but not their text,
// since an included file may lie outside the paths that are served.
func withholdIncluded(checked *result.Case, lines []sourceLine) {
	for i, check := range checked.Checks {
		at := between(lines, check.Line, check.Line)
		if len(at) == 1 && strings.Contains(at[0].text, "@include") && !strings.Contains(at[0].text, check.Title) {
			checked.Checks[i] = result.Check{
				File: check.File, Line: check.Line, Status: check.Status, Cause: check.Cause,
				Title: "a step of the included file", Hint: "rehearse check shows it",
			}
		}
	}
}
