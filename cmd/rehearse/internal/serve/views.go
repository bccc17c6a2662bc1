package serve

import (
	"bytes"
	"html/template"
	"net/http"
	"strings"

	"github.com/rehearse/rehearse/harness/report"
)

type views struct{ templates *template.Template }

func parseViews() views {
	return views{template.Must(template.New("").Funcs(template.FuncMap{
		"chart":    report.Chart,
		"events":   report.Events,
		"checks":   report.Checks,
		"explain":  report.Explanation,
		"badge":    report.Badge,
		"summary":  report.Summary,
		"lifetime": report.Lifetime,
		"inline":   inlineMarkdown,
		"safe":     report.Safe,
	}).ParseFS(embedded, "templates/*.html"))}
}

func (v views) fragment(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := v.templates.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// A frame is what surrounds every page.
type frame struct {
	Title string
	// Outline, on the pages of a course, fills the side bar.
	Outline *outline
	// Here is the page's own address.
	Here string

	Server string
	// Revision is set when the page should reload after a save.
	Revision string
	Body     template.HTML
}

func (s *Server) render(w http.ResponseWriter, status int, name string, f frame, data any) (err error) {
	f.Server = report.DescribeServer(s.Session.Server())
	if len(s.Paths) > 0 && name != "console" {
		f.Revision, _ = s.saves.current()
	}
	if f.Body, err = s.views.fragment(name, data); err != nil {
		return err
	}
	return s.send(w, status, "frame", f)
}

// send writes nothing unless the whole template could be filled.
func (s *Server) send(w http.ResponseWriter, status int, name string, data any) error {
	var out bytes.Buffer
	if err := s.views.templates.ExecuteTemplate(&out, name, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = out.WriteTo(w)
	return nil
}
